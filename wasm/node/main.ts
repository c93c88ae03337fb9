/** The `tickscope` command for Node. It gives the engine the process's arguments, environment and terminal. */
import createEngine from 'node-engine';
import { fstatSync, readFileSync, realpathSync, writeSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { isatty } from 'node:tty';
import type { FileSystem, NodeEngine, NodeHost } from './types';
import { toEnginePath, toWindowsPath, translatePaths } from './windows';

const EXIT_FAILED = 1;
const STANDARD_ERROR = 2;
const PIPE_WAIT_MS = 1;
const MEMORY_NOTE =
  'note: WebAssembly has at most 4 GB of memory. Pick a part of the trace, as with --dispatch, --engine or --run, ' +
  'or use the native program\n';
const isWindows = process.platform === 'win32';

const enginePath = (path: string): string => (isWindows ? toEnginePath(path) : path);

function terminalColumns(descriptor: number): number {
  // Only a terminal's stream may be touched: Node would make a pipe non-blocking.
  if (!isatty(descriptor)) return 0;
  return (descriptor === STANDARD_ERROR ? process.stderr : process.stdout).columns || 1;
}

function processExists(id: number): boolean {
  try {
    return process.kill(id, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** Emscripten takes a pipe for a file with positions, and a folder that it has opened through a link for the link. */
function describeOpenedFiles(files: FileSystem): void {
  const open = files.open!;
  files.open = (...parameters) => {
    const stream = open(...parameters) as { nfd: number; seekable: boolean; node: { mode: number } };
    const status = fstatSync(stream.nfd);
    stream.seekable = status.isFile() || status.isDirectory();
    stream.node.mode = status.mode;
    return stream;
  };
}

function prepare(engine: NodeEngine): void {
  Object.assign(engine.ENV, process.env);
  engine.ENV.HOME = isWindows ? toEnginePath(homedir()) : process.env.HOME;
  engine.ENV.TICKSCOPE_PAGE ||= enginePath(join(__dirname, 'tickscope.html'));
  describeOpenedFiles(engine.FS);
  if (isWindows) translatePaths(engine.FS);
}

/** The engine says only that memory ran out, and a machine with much of it would leave its user puzzled. */
function noteFullMemory(imports: WebAssembly.Imports): WebAssembly.Imports {
  const grow = imports.env!.emscripten_resize_heap as (size: number) => boolean;
  let isNoted = false;
  imports.env!.emscripten_resize_heap = (size: number): boolean => {
    const hasGrown = grow(size);
    if (!hasGrown && !isNoted) writeSync(STANDARD_ERROR, MEMORY_NOTE);
    isNoted ||= !hasGrown;
    return hasGrown;
  };
  return imports;
}

async function run(): Promise<void> {
  const compiled = new WebAssembly.Module(readFileSync(join(__dirname, 'engine.wasm')));
  let wish: { port: number; opensBrowser: boolean } | undefined;
  const host: NodeHost = {
    terminalColumns,
    processId: process.pid,
    processExists,
    waitBriefly: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PIPE_WAIT_MS),
    isWindows,
    resolve: (path) => enginePath(realpathSync.native(isWindows ? toWindowsPath(path) : path)),
    listen: (port, opensBrowser) => (wish = { port, opensBrowser }),
  };
  const engine = await createEngine({
    host,
    instantiateWasm: (imports, done) => done(new WebAssembly.Instance(compiled, noteFullMemory(imports))),
    preRun: prepare,
  });
  process.exitCode = engine.callMain(process.argv.slice(2));
  if (!wish) return;
  const { serveViewer } = await import('./view');
  await serveViewer(engine, host, wish.port, wish.opensBrowser);
}

run().catch((error: unknown) => {
  writeSync(STANDARD_ERROR, `error: ${error instanceof Error ? error.message : String(error)}\n`);
  process.exit(EXIT_FAILED);
});
