/** What both links of the engine have, and the handling of its memory. cmake/wasm.cmake lists the exports. */

export type Pointer = number;

export interface Engine {
  ENV: Record<string, string | undefined>;
  HEAPU8: Uint8Array<ArrayBuffer>;
  UTF8ToString(text: Pointer): string;
  stringToNewUTF8(text: string): Pointer;
  _malloc(size: number): Pointer;
  _free(block: Pointer): void;
}

/** Emscripten adds the engine's members to this object, and imports.js finds `host` there. */
export interface EngineSetup<Linked, Host> {
  host: Host;
  instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): void;
  preRun: (engine: Linked) => void;
  printErr?: (line: string) => void;
}

export const OUT_OF_MEMORY = 'out of memory';

/** Lends the engine a copy of the bytes for the time of a call. */
export function withBytes<Result>(engine: Engine, bytes: Uint8Array, use: (copy: Pointer) => Result): Result {
  // One more, since malloc(0) may give no block.
  const copy = engine._malloc(bytes.length + 1) >>> 0;
  if (!copy) throw new Error(OUT_OF_MEMORY);
  engine.HEAPU8.set(bytes, copy);
  const result = use(copy);
  engine._free(copy);
  return result;
}

/** Likewise for texts. One that is undefined becomes NULL. */
export function withTexts<Result>(
  engine: Engine,
  texts: (string | undefined)[],
  use: (...copies: Pointer[]) => Result,
): Result {
  const copies = texts.map((text) => (text === undefined ? 0 : engine.stringToNewUTF8(text)));
  const result = use(...copies);
  for (const copy of copies) engine._free(copy);
  return result;
}
