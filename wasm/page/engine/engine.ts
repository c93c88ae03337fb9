/** The page's end of a worker that runs the engine on one trace. */
import { signal } from '@preact/signals';
import { workerScript } from 'built:worker';
import { describeFailure } from '../advice';
import type { FromWorker, Progress, Setup, StoredChange, ToWorker } from './messages';

/** A shorter step passes unnoticed, where a bar would only flicker. */
const PROGRESS_DELAY_MS = 250;

export interface EngineListener {
  onOpened(): void;
  onStored(changes: StoredChange[]): void;
  /** The engine has ended. */
  onFailed(reason: string): void;
}

const workerUrl = URL.createObjectURL(new Blob([workerScript], { type: 'text/javascript' }));

export class Engine {
  /** Of the opening, or of a step that has kept the worker for a while. */
  readonly progress = signal<Progress | undefined>({ done: 0, total: 0 });
  private readonly worker = new Worker(workerUrl);
  private readonly listening = new AbortController();
  private readonly waiting: ((reply: Uint8Array) => void)[] = [];
  private latestProgress: Progress | undefined;
  private progressTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    setup: Setup,
    private readonly listener: EngineListener,
  ) {
    const options = { signal: this.listening.signal };
    this.worker.addEventListener('message', ({ data }: MessageEvent<FromWorker>) => this.receive(data), options);
    this.worker.addEventListener(
      'error',
      ({ message }) => this.fail(describeFailure(message, setup.subject.bytes)),
      options,
    );
    this.tell({ kind: 'open', setup });
  }

  /** Once the engine has ended, no reply comes. */
  send(text: string): Promise<Uint8Array> {
    this.tell({ kind: 'request', text });
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  /** The only way to stop a step. */
  end(): void {
    this.listening.abort();
    this.worker.terminate();
    this.hideProgress();
  }

  private tell(message: ToWorker): void {
    this.worker.postMessage(message);
  }

  private receive(message: FromWorker): void {
    switch (message.kind) {
      case 'opened':
        this.hideProgress();
        return this.listener.onOpened();
      case 'reply':
        return this.waiting.shift()?.(message.bytes);
      case 'stored':
        return this.listener.onStored(message.changes);
      case 'working':
        return this.showProgress(message.progress);
      case 'idle':
        return this.hideProgress();
      case 'failed':
        return this.fail(message.reason);
    }
  }

  private showProgress(progress: Progress): void {
    this.latestProgress = progress;
    const show = (): void => void (this.progress.value = this.latestProgress);
    if (this.progress.peek()) show();
    else this.progressTimer ??= setTimeout(show, PROGRESS_DELAY_MS);
  }

  private hideProgress(): void {
    clearTimeout(this.progressTimer);
    this.progressTimer = undefined;
    this.progress.value = undefined;
  }

  private fail(reason: string): void {
    this.end();
    this.listener.onFailed(reason);
  }
}
