/** The rows of "Side by side": which lines are folded, where the changes are, and what changed within a line. */
import type { AlignedOutline, CodeStretch } from '../protocol/types';

/** Unchanged lines that stay next to a change. */
const CONTEXT_LINES = 3;
const LEAST_FOLDED_LINES = 3;

/** A fold stands for the lines from `line` up to `end`. */
export type AlignedRow =
  | { kind: 'heading'; line: number; stretch: CodeStretch }
  | { kind: 'line'; line: number }
  | { kind: 'fold'; line: number; end: number };

export type IsChange = (line: number) => boolean;

export function changesOf(fates: string, ignoresRegisters: boolean): IsChange {
  const unchanged = ignoresRegisters ? '=r' : '=';
  return (line) => line >= 0 && line < fates.length && !unchanged.includes(fates.charAt(line));
}

function isNearChange(line: number, isChange: IsChange): boolean {
  for (let near = line - CONTEXT_LINES; near <= line + CONTEXT_LINES; near++) if (isChange(near)) return true;
  return false;
}

/** `opened` has the first lines of the folds that stay open. Without it, nothing is folded. */
export function rowsOf(outline: AlignedOutline, isChange: IsChange, opened?: readonly number[]): AlignedRow[] {
  const rows: AlignedRow[] = [];
  outline.stretches.forEach((stretch, index) => {
    const stretchEnd = outline.stretches[index + 1]?.line ?? outline.fates.length;
    rows.push({ kind: 'heading', line: stretch.line, stretch });
    for (let line = stretch.line; line < stretchEnd;) {
      let end = line;
      while (opened && end < stretchEnd && !isNearChange(end, isChange)) end++;
      if (end - line >= LEAST_FOLDED_LINES && !opened?.includes(line)) {
        rows.push({ kind: 'fold', line, end });
        line = end;
        continue;
      }
      do rows.push({ kind: 'line', line: line++ });
      while (line < end);
    }
  });
  return rows;
}

/** The row that shows a line, or the fold that hides it. */
export function rowOfLine(rows: AlignedRow[], line: number): number {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((rows[middle]?.line ?? Infinity) <= line) low = middle + 1;
    else high = middle;
  }
  return Math.max(low - 1, 0);
}

/** The first line of each run of lines that changed in one way. */
export function firstLinesOfChanges(fates: string, isChange: IsChange): number[] {
  const firsts: number[] = [];
  for (let line = 0; line < fates.length; line++)
    if (isChange(line) && fates[line] !== fates[line - 1]) firsts.push(line);
  return firsts;
}

export interface Word {
  text: string;
  isChanged: boolean;
}

/** The words of an instruction, with the commas and spaces between them. A word is changed if the other instruction
 * lacks it in the same operand. So a modifier that only has another place among the modifiers is not. */
export function wordsAgainst(text: string, other: string): Word[] {
  const others = other.split(', ').map((operand) => operand.split(' '));
  return text.split(', ').flatMap((operand, place) =>
    operand.split(' ').flatMap((word, at) => {
      const separator = at > 0 ? ' ' : place > 0 ? ', ' : '';
      const isChanged = word !== '' && !others[place]?.includes(word);
      return [
        { text: separator, isChanged: false },
        { text: word, isChanged },
      ];
    }),
  );
}
