/** The code listing as rows: each function's heading, then its instructions. */
import type { CodeReply } from '../protocol/types';

export interface SourceFrame {
  file: string;
  line: number;
  inFunction: string;
}

export interface CodeRow {
  /** Its place in the listing. */
  index: number;
  /** -1 for a function's heading. */
  label: number;
  address: string;
  text: string;
  functionName: string;
  /** The inlined stack, innermost first. */
  frames: SourceFrame[];
  /** The row that it branches to. */
  target?: number;
  registers: number[];
}

export interface Listing {
  files: string[];
  rows: CodeRow[];
  byLabel: Map<number, CodeRow>;
}

export const EMPTY_LISTING: Listing = { files: [], rows: [], byLabel: new Map() };

export function buildListing(code: CodeReply): Listing {
  const stacks: SourceFrame[][] = [[]];
  for (const [file, line, inFunction, caller] of code.frames)
    stacks.push([{ file, line, inFunction }, ...(stacks[caller] ?? [])]);
  const addressOf = (of: CodeReply['functions'][number]): number => parseInt(of.rows[0]?.[0] ?? '0', 16);
  const functions = [...code.functions].sort((a, b) => a.codeObject - b.codeObject || addressOf(a) - addressOf(b));

  const rows: CodeRow[] = [];
  for (const { name, codeObject, firstLabel, rows: instructions } of functions) {
    const functionName = name || '(no symbol)';
    const first = rows.length + 1;
    rows.push({
      index: rows.length,
      label: -1,
      address: `object ${codeObject}`,
      text: functionName,
      functionName,
      frames: [],
      registers: [],
    });
    instructions.forEach(([address, text, frame, target, registers], offset) =>
      rows.push({
        index: first + offset,
        label: firstLabel + offset,
        address: `0x${address}`,
        text,
        functionName,
        frames: stacks[frame] ?? [],
        target: target < 0 ? undefined : first + target,
        registers,
      }),
    );
  }
  return {
    files: code.files,
    rows,
    byLabel: new Map(rows.filter((row) => row.label >= 0).map((row) => [row.label, row])),
  };
}

export const fileName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
export const describeFrame = ({ file, line }: SourceFrame): string => `${fileName(file)}${line > 0 ? `:${line}` : ''}`;
