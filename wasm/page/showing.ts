/** Which trace the page shows or opens. One that shows stays until the next has opened, so a wrong file costs nothing. */
import { batch, signal } from '@preact/signals';
import { newViewer } from 'built:viewer';
import { describeFailure } from './advice';
import { Engine } from './engine/engine';
import type { ChosenFile } from './files/chosen';
import { takeEngine, takeExportedTrace } from './files/embedded';
import { checkSize } from './files/limits';
import { arrange, checkComparable } from './files/selection';
import { pageHost } from './host';
import { leaveDiff, startLocationFor, turnToDiff, turnToView } from './location';
import { loadStored, saveStored } from './storage';
import { BASELINE_FOLDER, filesOf, flagsOf, sizeOf, type Trace, TRACE_FOLDER } from './trace';

export interface Shown {
  trace: Trace;
  engine: Engine;
  viewer: ReturnType<typeof newViewer>;
  lifetime: AbortController;
}

export interface Opening {
  title: string;
  /** Neither is there while the files are still being gathered. */
  trace?: Trace;
  engine?: Engine;
}

/** A trace whose engine has ended, with the names of its views, so that another one can be tried. */
export interface Stopped {
  trace: Trace;
  views: (string | null)[];
  view: number;
}

export const shown = signal<Shown | undefined>(undefined);
export const opening = signal<Opening | undefined>({ title: 'Reading this file' });
export const stopped = signal<Stopped | undefined>(undefined);
/** What went wrong last, for the user. */
export const problem = signal('');
/** As gzip data. A damaged page has none, and can open nothing. */
export const engineCode = signal<Blob | undefined>(undefined);

function closeShown(): void {
  shown.value?.lifetime.abort();
  shown.value?.engine.end();
  shown.value = undefined;
  document.title = 'Tickscope';
}

function stopShown(reason: string): void {
  if (!shown.value) return;
  const { trace, viewer } = shown.value;
  batch(() => {
    stopped.value = { trace, views: viewer.status.value?.views ?? [], view: viewer.wantedView.value ?? 0 };
    problem.value = reason;
    closeShown();
  });
}

function show(trace: Trace, engine: Engine, setLocation: () => void): void {
  const lifetime = new AbortController();
  const viewer = newViewer();
  batch(() => {
    closeShown();
    shown.value = { trace, engine, viewer, lifetime };
    opening.value = undefined;
  });
  setLocation();
  const host = pageHost(engine, lifetime.signal, (text) => (problem.value = text));
  viewer.startViewer(host, document.getElementById('viewer') as HTMLElement);
}

function failToOpen(reason: string): void {
  batch(() => {
    opening.value = undefined;
    problem.value = reason;
  });
}

function startEngine(trace: Trace, wasm: Blob, setLocation: () => void): Engine {
  const { path, exported } = trace;
  const stored = loadStored(exported?.id);
  const markers = exported?.markers ?? [];
  const files = filesOf(trace);
  const subject = { isExported: exported !== undefined, bytes: sizeOf(files) };
  const setup = { wasm, path, files, flags: flagsOf(trace), stored, markers, subject };
  const engine: Engine = new Engine(setup, {
    onOpened: () => show(trace, engine, setLocation),
    onStored: (changes) => changes.forEach((change) => saveStored(change, exported?.id)),
    onFailed: (reason) => (engine === shown.value?.engine ? stopShown(reason) : failToOpen(reason)),
  });
  return engine;
}

/** `find` may give no trace. A later call, or a cancel, overtakes this one. */
async function open(find: () => Promise<Trace | undefined>, setLocation: (trace: Trace) => void): Promise<void> {
  opening.value?.engine?.end();
  const gathering: Opening = { title: 'Reading the files' };
  opening.value = gathering;
  stopped.value = undefined;
  problem.value = '';
  try {
    const trace = await find();
    if (opening.value !== gathering) return;
    if (!trace || !engineCode.value) return void (opening.value = undefined);
    checkSize(trace);
    const engine = startEngine(trace, engineCode.value, () => setLocation(trace));
    opening.value = { title: `Opening ${trace.name}`, trace, engine };
  } catch (error) {
    if (opening.value === gathering) failToOpen(describeFailure(error));
  }
}

/** Once the whole document is there. */
export async function openPage(): Promise<void> {
  try {
    engineCode.value = await takeEngine();
  } catch (error) {
    return failToOpen(describeFailure(error));
  }
  await open(takeExportedTrace, startLocationFor);
}

export function openChosen(chosen: Promise<ChosenFile[]>): void {
  void open(async () => arrange(await chosen, TRACE_FOLDER), startLocationFor);
}

function withBaseline(trace: Trace, chosen: ChosenFile[]): Trace {
  const baseline = arrange(chosen, BASELINE_FOLDER);
  checkComparable(trace);
  checkComparable(baseline);
  return { ...trace, baseline };
}

/** In place of one that was added before. */
export function addBaseline(chosen: Promise<ChosenFile[]>): void {
  const trace = shown.value?.trace;
  if (trace) void open(async () => withBaseline(trace, await chosen), turnToDiff);
}

export function removeBaseline(): void {
  const trace = shown.value?.trace;
  if (trace) void open(() => Promise.resolve({ ...trace, baseline: undefined }), leaveDiff);
}

export function reopen({ trace, views }: Stopped, view: number): void {
  const setLocation = (): void => (views.length > 1 ? turnToView(view) : undefined);
  void open(() => Promise.resolve(trace), setLocation);
}

const cancelled = ({ name }: Trace): string => `Loading of ${name} was cancelled.`;

export function cancelOpening(): void {
  const { trace, engine } = opening.value ?? {};
  engine?.end();
  opening.value = undefined;
  if (!trace || shown.value) return;
  stopped.value = { trace, views: [], view: 0 };
  problem.value = cancelled(trace);
}

export function cancelLoading(): void {
  if (shown.value) stopShown(cancelled(shown.value.trace));
}
