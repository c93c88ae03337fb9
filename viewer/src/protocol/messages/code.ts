/** The listing, its costs and its source. */
import type { Scope } from './slices';

export interface CodeReply {
  files: string[];
  functions: {
    name: string;
    codeObject: number;
    firstLabel: number;
    /** `frame` counts from 1. `target` is an index in the function, or -1. code/registers.ts reads `registers`. */
    rows: [address: string, text: string, frame: number, target: number, registers: number[]][];
  }[];
  frames: [file: string, line: number, inFunction: string, caller: number][];
  /** The labels of instructions that the hardware does not always record. */
  silent: number[];
}

export interface SourceReply {
  origin: string | null;
  path?: string;
  missing?: string;
}

export interface CodeQueries {
  code: [object, CodeReply];
  /** With five doubles for each label: hits, latency, stall, idle and style. */
  totals: [Scope, object];
  /** With 32-bit hits for each track and label. */
  laneCounts: [{ tracks: number[] }, { labelCount: number }];
  /** With the file's text. */
  source: [{ label: number; depth: number }, SourceReply];
}
