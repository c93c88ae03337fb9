/** A source file's text, as the source panes of a listing and of a profile both show it. */
import type { JSX } from 'preact';
import { decodeSource, type SourcePiece, splitSource } from '../../code/syntax';
import { host } from '../../protocol/host';
import type { SourceReply } from '../../protocol/types';
import { classes } from '../parts/hooks';

const MAX_LINE_LETTERS = 400;

export interface Text {
  /** As the trace names it. */
  path: string;
  /** Where the program found it. */
  foundAt?: string;
  origin: string;
  missing?: string;
  lines?: SourcePiece[][];
  /** Of the longest line. */
  letters: number;
}

export function textOf(path: string, reply: Partial<SourceReply> & { binary: Uint8Array }): Text {
  const lines = reply.origin ? splitSource(decodeSource(reply.binary), path) : undefined;
  const lengths = (lines ?? []).map((line) => line.reduce((sum, piece) => sum + piece.text.length, 0));
  const longest = lengths.reduce((most, length) => Math.max(most, length), 0);
  const letters = Math.min(longest, MAX_LINE_LETTERS);
  return { path, foundAt: reply.path, origin: reply.origin ?? '', missing: reply.missing, lines, letters };
}

/** In an editor, opens the file at that line. */
export function editLine({ foundAt }: Text, line: number): void {
  if (foundAt) host.edit?.({ path: foundAt, line });
}

export function LineText({ text, line, isUsed }: { text: Text; line: number; isUsed: boolean }): JSX.Element {
  const hint = host.edit && text.foundAt ? 'Double-click to open this line in the editor' : undefined;
  return (
    <>
      <span class="number line-number" title={hint}>
        {line > 0 ? line : '–'}
      </span>
      <span class={classes('source-text', !isUsed && 'unused')}>
        {text.lines?.[line - 1]?.map((piece, at) => (
          <span key={at} class={`syntax-${piece.kind}`}>
            {piece.text}
          </span>
        ))}
      </span>
    </>
  );
}
