/** The registers in an instruction's text. */
import type { CodeRow } from './listing';

const USES = ['read', 'write', 'update'] as const;

/** All registers share one numbering, and a name stands for those from `first` to `last`. */
export interface Register {
  first: number;
  last: number;
  use: (typeof USES)[number];
}

export interface Piece {
  text: string;
  register?: Register;
}

/** The program gives five numbers for each: the letters before it and in it, its first and last, and its use. */
export function splitRegisters({ text, registers }: Pick<CodeRow, 'text' | 'registers'>): Piece[] {
  const pieces: Piece[] = [];
  let end = 0;
  const take = (length: number): string => text.slice(end, (end += length));
  for (let at = 0; at < registers.length; at += 5) {
    const [before = 0, length = 0, first = 0, last = 0, use = 0] = registers.slice(at, at + 5);
    pieces.push({ text: take(before) }, { text: take(length), register: { first, last, use: USES[use] ?? 'read' } });
  }
  return [...pieces, { text: text.slice(end) }];
}

export const overlap = (a: Register, b: Register): boolean => a.first <= b.last && b.first <= a.last;
