/** What the page and its worker tell each other. */
import type { StoredFile } from '../../session';
import type { ExportedMarker, TraceFile } from '../trace';
import type { Subject } from './wording';

export interface StoredChange extends StoredFile {
  /** The text that the change was made to, if there was one. */
  before?: string;
}

export interface Setup {
  /** As gzip data. */
  wasm: Blob;
  path: string;
  files: TraceFile[];
  flags: string[];
  stored: StoredFile[];
  markers: ExportedMarker[];
  subject: Subject;
}

export interface Progress {
  done: number;
  /** 0: not known. */
  total: number;
}

export type ToWorker = { kind: 'open'; setup: Setup } | { kind: 'request'; text: string };

/** Replies come in the order of their requests. After `failed` nothing comes. */
export type FromWorker =
  | { kind: 'opened' }
  | { kind: 'reply'; bytes: Uint8Array }
  | { kind: 'stored'; changes: StoredChange[] }
  | { kind: 'working'; progress: Progress }
  | { kind: 'idle' }
  | { kind: 'failed'; reason: string };
