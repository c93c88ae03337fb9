/** Lays out the arrows of branches, so that those which overlap run in different columns. */
import type { CodeRow } from './listing';

const BRANCH_COLUMNS = 4;

export interface Branch {
  from: number;
  to: number;
  /** 0 is nearest to the text, and has the shortest. */
  column: number;
}

export function layOutBranches(rows: CodeRow[]): Branch[] {
  const taken = Array.from({ length: BRANCH_COLUMNS - 1 }, () => new Uint8Array(rows.length));
  return rows
    .flatMap(({ index, target }) => (target === undefined ? [] : [{ from: index, to: target }]))
    .sort((a, b) => Math.abs(a.to - a.from) - Math.abs(b.to - b.from))
    .map(({ from, to }) => {
      const [first, end] = [Math.min(from, to), Math.max(from, to) + 1];
      const free = taken.findIndex((column) => !column.subarray(first, end).includes(1));
      taken[free]?.fill(1, first, end);
      return { from, to, column: free < 0 ? BRANCH_COLUMNS - 1 : free };
    });
}
