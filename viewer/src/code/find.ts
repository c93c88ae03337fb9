/** Searching the listing. */
import type { CodeRow } from './listing';

export interface FindOptions {
  text: string;
  matchesCase: boolean;
  isPattern: boolean;
  includesUnexecuted: boolean;
}

export interface Found {
  rows: number[];
  /** Matches that never ran, and are left out. */
  hidden: number;
  isBadPattern: boolean;
}

export function findRows(rows: CodeRow[], options: FindOptions, hasRun: (row: CodeRow) => boolean): Found {
  const none = { rows: [], hidden: 0, isBadPattern: false };
  if (!options.text) return none;
  let pattern: RegExp;
  try {
    const source = options.isPattern ? options.text : options.text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    pattern = new RegExp(source, options.matchesCase ? '' : 'i');
  } catch {
    return { ...none, isBadPattern: true };
  }
  const matches = rows.filter((row) => row.label >= 0 && (pattern.test(row.text) || pattern.test(row.address)));
  const shown = options.includesUnexecuted ? matches : matches.filter(hasRun);
  return { ...none, rows: shown.map((row) => row.index), hidden: matches.length - shown.length };
}
