/** A trace as the engine is to open it, whether it came inside the page or from the user's disk. */

export interface TraceFile {
  /** Absolute, below /files/. */
  path: string;
  content: Blob;
  /** Only gzip data has this. */
  unpackedSize?: number;
}

export interface ExportedMarker {
  view: number;
  time: number;
  name?: string;
}

/** What only a trace inside the page has. */
export interface ExportFacts {
  /** A hash of the content. */
  id: string;
  version: string;
  holds: string[];
  markers: ExportedMarker[];
}

/** Files, and how to open them. */
export interface Selection {
  name: string;
  path: string;
  files: TraceFile[];
  /** As for `tickscope serve`. */
  flags: string[];
}

export interface Trace extends Selection {
  exported?: ExportFacts;
  /** One that the user has added. Those of an export are among its files and flags. */
  baseline?: Selection;
}

export const TRACE_FOLDER = '/files/trace';
export const BASELINE_FOLDER = '/files/added-baseline';

export const filesOf = ({ files, baseline }: Trace): TraceFile[] => [...files, ...(baseline?.files ?? [])];

export function sizeOf(files: TraceFile[]): number {
  return files.reduce((sum, file) => sum + (file.unpackedSize ?? file.content.size), 0);
}

export function flagsOf({ flags, baseline }: Trace): string[] {
  return baseline ? [...flags, ...baseline.flags, '--baseline', baseline.path] : flags;
}
