/** The worker: it opens one trace in the engine, and answers the viewer between the engine's steps. */
import { splitReply } from '../../../viewer/src/protocol/reply';
import { startSession } from '../../session';
import { describeFailure, Refusal } from '../advice';
import type { TraceFile } from '../trace';
import type { FromWorker, Setup, ToWorker } from './messages';
import { scheduleSteps } from './steps';
import { EngineStore } from './store';
import { gunzip, unpack } from './unpack';
import { hideEngineFolders, reword, rewordReply } from './wording';

const PROGRESS_MS = 80;

const tell = (message: FromWorker, transfer: Transferable[] = []): void => postMessage(message, { transfer });

let lastProgressAt = 0;
let traceBytes: number | undefined;

function onProgress(done: number, total: number): void {
  if (performance.now() - lastProgressAt < PROGRESS_MS) return;
  lastProgressAt = performance.now();
  tell({ kind: 'working', progress: { done, total } });
}

/** The engine's state is unknown after it has thrown, so the worker ends. */
function fail(error: unknown): void {
  tell({ kind: 'failed', reason: hideEngineFolders(describeFailure(error, traceBytes)) });
  close();
}

async function unpackAll(packed: TraceFile[]): Promise<TraceFile[]> {
  const files: TraceFile[] = [];
  for (const file of packed) {
    onProgress(files.length, packed.length);
    files.push(await unpack(file));
  }
  return files;
}

/** Gives the function that answers a request. */
async function open(setup: Setup): Promise<(text: string) => void> {
  const { flags, stored, subject } = setup;
  traceBytes = subject.bytes;
  const files = await unpackAll(setup.files);
  const wasm = await (await gunzip(setup.wasm, 'the engine')).arrayBuffer();
  const session = await startSession({ wasm, files, stored, flags, onProgress });
  const { error } = splitReply<object>(session.answer(JSON.stringify({ query: 'open', path: setup.path }))).members;
  if (error) throw new Refusal(reword(error, subject));

  const store = new EngineStore(session, setup.markers);
  const afterRequest = scheduleSteps(() => {
    try {
      tell({ kind: 'working', progress: { done: 0, total: 0 } });
      lastProgressAt = -Infinity;
      const hasWorked = session.step();
      tell({ kind: 'idle' });
      return hasWorked;
    } catch (error) {
      fail(error);
      return false;
    }
  });
  let hasToldStatus = false;
  return (text) => {
    const { query } = JSON.parse(text) as { query: string };
    if (query === 'markers') store.addExportedMarkers();
    const bytes = rewordReply(query, session.answer(text), subject);
    if (query === 'markers' || query === 'palette') tell({ kind: 'stored', changes: store.takeChanges() });
    tell({ kind: 'reply', bytes }, [bytes.buffer]);
    // The first step waits until the viewer has named its view, and has something to show meanwhile.
    hasToldStatus ||= query === 'status';
    if (hasToldStatus) afterRequest();
  };
}

let answer: ((text: string) => void) | undefined;

async function receive(message: ToWorker): Promise<void> {
  if (message.kind === 'request') return answer?.(message.text);
  answer = await open(message.setup);
  tell({ kind: 'opened' });
}

addEventListener('message', ({ data }: MessageEvent<ToWorker>) => void receive(data).catch(fail));
