/** Both sides of the engine's link for Node. host.h and view.c say what each member does. */
import type { Engine, Pointer } from '../engine';

export interface NodeHost {
  terminalColumns(descriptor: number): number;
  processId: number;
  processExists(id: number): boolean;
  waitBriefly(): void;
  isWindows: boolean;
  resolve(path: string): string;
  listen(port: number, opensBrowser: boolean): void;
  respond?: (status: number, headers: string, body: Uint8Array) => void;
}

/** Emscripten's file system, whose functions pass straight to Node's. */
export type FileSystem = Record<string, (...parameters: unknown[]) => unknown>;

export interface NodeEngine extends Engine {
  FS: FileSystem;
  callMain(words: string[]): number;
  _view_refuses(method: Pointer, path: Pointer, host: Pointer, origin: Pointer): number;
  _view_answer(path: Pointer, body: Pointer, size: number): void;
  _view_step(): number;
  _view_url(port: number): Pointer;
  _view_announce(url: Pointer, isOpening: boolean): void;
  _view_end(): number;
}
