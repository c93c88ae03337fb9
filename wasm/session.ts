/** The viewer's session in the engine, for a browser's worker. browser/session.c is the other side. */
import createEngine from 'browser-engine';
import { type Engine, OUT_OF_MEMORY, type Pointer, withBytes } from './engine';

export interface StoredFile {
  path: string;
  text: string;
}

export interface SessionSetup {
  wasm: BufferSource;
  /** Their paths lie below /files/. They are read in place. */
  files: { path: string; content: Blob }[];
  /** Files that may be changed, such as markers. Their paths lie below /data/. */
  stored: StoredFile[];
  /** Those of `tickscope view` that say what to read. */
  flags: string[];
  /** Called during a step. */
  onProgress: (done: number, total: number) => void;
}

/** `answer` and `step` are those of src/query/query.h. After either has thrown, the session cannot be used. */
export interface Session {
  answer(request: string): Uint8Array<ArrayBuffer>;
  step(): boolean;
  storedFiles(): StoredFile[];
}

export interface BrowserHost {
  reply(bytes: Uint8Array<ArrayBuffer>): void;
  progress(done: number, total: number): void;
}

export interface BrowserEngine extends Engine {
  FS: {
    mkdirTree(path: string): void;
    mount(type: unknown, options: { blobs: { name: string; data: Blob }[] }, path: string): void;
    readdir(path: string): string[];
    stat(path: string): { mode: number };
    isDir(mode: number): boolean;
    readFile(path: string, options: { encoding: 'utf8' }): string;
    writeFile(path: string, text: string): void;
  };
  WORKERFS: unknown;
  _session_start(words: Pointer): number;
  _session_answer(request: Pointer, size: number): number;
  _session_step(): number;
}

const FILES = '/files';
const DATA = '/data';

function addFiles({ FS, WORKERFS }: BrowserEngine, setup: SessionSetup): void {
  const blobs = setup.files.map(({ path, content }) => ({ name: path.slice(`${FILES}/`.length), data: content }));
  FS.mkdirTree(FILES);
  FS.mount(WORKERFS, { blobs }, FILES);
  FS.mkdirTree(DATA);
  for (const { path, text } of setup.stored) {
    FS.mkdirTree(path.slice(0, path.lastIndexOf('/')));
    FS.writeFile(path, text);
  }
}

function filesBelow(engine: BrowserEngine, path: string): StoredFile[] {
  const { FS } = engine;
  if (!FS.isDir(FS.stat(path).mode)) return [{ path, text: FS.readFile(path, { encoding: 'utf8' }) }];
  // This also leaves out the store's lock.
  const names = FS.readdir(path).filter((name) => !name.startsWith('.'));
  return names.flatMap((name) => filesBelow(engine, `${path}/${name}`));
}

/** The engine keeps the texts, so they are never freed. */
function startWith(engine: BrowserEngine, flags: string[]): boolean {
  const words = Uint32Array.from([...flags.map((flag) => engine.stringToNewUTF8(flag)), 0]);
  return withBytes(engine, new Uint8Array(words.buffer), (list) => engine._session_start(list)) !== 0;
}

export async function startSession(setup: SessionSetup): Promise<Session> {
  const compiled = await WebAssembly.compile(setup.wasm);
  const complaints: string[] = [];
  let reply = new Uint8Array();
  const engine = await createEngine({
    host: { reply: (bytes) => (reply = bytes), progress: setup.onProgress },
    instantiateWasm: (imports, done) => done(new WebAssembly.Instance(compiled, imports)),
    preRun: ({ ENV }) => (ENV.XDG_DATA_HOME = DATA),
    printErr: (line) => complaints.push(line.replace(/^error: /, '')),
  });
  addFiles(engine, setup);
  if (!startWith(engine, setup.flags)) throw new Error(complaints[0]);
  return {
    answer(request) {
      const bytes = new TextEncoder().encode(request);
      const isAnswered = withBytes(engine, bytes, (copy) => engine._session_answer(copy, bytes.length));
      if (!isAnswered) throw new Error(OUT_OF_MEMORY);
      return reply;
    },
    step: () => engine._session_step() !== 0,
    storedFiles: () => filesBelow(engine, DATA),
  };
}
