/** The executed instructions of a baseline and of the shown dispatch, in two columns. */
import type { Link } from './report';

export type Side = 'before' | 'after';

/** The same; other registers; other operands; added; removed; and where a moved one stood, and stands. */
export type Fate = '=' | 'r' | '~' | '+' | '-' | '<' | '>';

/** A loop or a phase, as far as it lies in one stretch. */
export interface CodePart {
  title: string;
  /** It is the main loop, or lies within it. */
  isMain: boolean;
  instructions: number;
  cycles: number;
  per: 'iteration' | 'wave';
  link?: Link;
}

/** From this line on, until the next stretch. A side without instructions there is absent. */
export interface CodeStretch extends Partial<Record<Side, CodePart>> {
  line: number;
}

export interface AlignedOutline {
  origins: Record<Side, string>;
  /** Of an iteration of the main loop after, where one before is 1. Its cycles are divided by that. */
  work: number;
  addressLength: number;
  /** A `Fate` for each line. */
  fates: string;
  stretches: CodeStretch[];
}

export interface AlignedInstruction {
  address: string;
  text: string;
  source: string;
  cycles: number;
}

export interface AlignedLine extends Partial<Record<Side, AlignedInstruction>> {
  line: number;
  /** Absent where a moved instruction stood. */
  change?: number;
  /** The other line of a moved instruction. */
  moved?: { line: number; address: string; text: string };
  link?: Link;
}

/** Baselines are versions from 1 on. Without `version`, the last. */
export interface SideBySideQueries {
  /** Before the analyses have run, the reply is empty. */
  alignedOutline: [{ version?: number }, { versions?: number; outline?: AlignedOutline; whyNot?: string }];
  alignedLines: [{ version?: number; lines: number[] }, { lines: AlignedLine[] }];
  /** The line of a baseline's row, as the links of the section "diff" and a pass name it. */
  alignedLineOf: [{ version?: number; row: number }, { line?: number }];
}
