/** Register tokens in an instruction's text. */
import type { CodeRow } from './listing';

const REGISTER = /(?<![\w.])(?:(?:ttmp|[vsa])(?:\d+|\[\d+(?::\d+)?\])|(?:vcc|exec)(?:_lo|_hi)?|scc|m0)(?!\w)/g;

export interface Piece {
  text: string;
  /** Undefined for text that is no register. */
  use?: 'read' | 'write' | 'update';
}

export function splitRegisters({ text, written, alsoRead }: Pick<CodeRow, 'text' | 'written' | 'alsoRead'>): Piece[] {
  const pieces: Piece[] = [];
  let end = 0;
  let operand = 0;
  for (const match of text.matchAll(REGISTER)) {
    const before = text.slice(end, match.index);
    operand += before.match(/,|::/g)?.length ?? 0;
    const use = (written >> operand) & 1 ? ((alsoRead >> operand) & 1 ? 'update' : 'write') : 'read';
    pieces.push({ text: before }, { text: match[0], use });
    end = match.index + match[0].length;
  }
  return [...pieces, { text: text.slice(end) }];
}

function extentOf(token: string): { file: string; first: number; last: number } {
  const [, pair, half] = /^(vcc|exec)(_lo|_hi)?$/.exec(token) ?? [];
  if (pair) return { file: pair, first: half === '_hi' ? 1 : 0, last: half === '_lo' ? 0 : 1 };
  const [, file = token, first = 0, last = first] = /^([a-z]+)\[?(\d+)(?::(\d+))?/.exec(token) ?? [];
  return { file, first: Number(first), last: Number(last) };
}

/** A range stands for each of its registers. */
export function overlap(token: string, other: string): boolean {
  const [a, b] = [extentOf(token), extentOf(other)];
  return a.file === b.file && a.first <= b.last && b.first <= a.last;
}
