/** What an instruction does, which registers are live, and where a register's value comes from and goes. */
import type { Place, Scope } from './slices';

export type RegisterUse = 'read' | 'write' | 'update';

/** Operands count an instruction's register names from 0, and then go on with its implicit ones. */
export interface ImplicitOperand {
  operand: number;
  name: string;
  use: RegisterUse;
}

/** A text is empty where there is nothing to say. */
export interface InstructionReply {
  /** A dual instruction has two. */
  operations: { mnemonic: string; purpose: string; isKnown: boolean }[];
  /** A line for each operand of a wait. */
  operands: string;
  pipe: string;
  cycles: string;
  counters: string;
  /** What a record's time after its stall is, such as "issue"; null for a wait. */
  recorded: string | null;
  implicit?: ImplicitOperand[];
}

export interface LiveSetReply {
  isSolved?: boolean;
  /** 0 if not known. */
  allocatedVector?: number;
  allocatedScalar?: number;
  live?: { vector: string; accumulator: string; scalar: string; special: string; unset?: string; doubts: string[] };
}

/** A row that reads or writes some of an operand's registers. */
export interface ValueLink {
  label: number;
  writes: boolean;
  /** The write may leave some lanes or bytes as they were. */
  partial: boolean;
  /** Nothing between it and the origin may have written those registers. */
  certain: boolean;
  /** A bit for each of its operands that does so. */
  operands: number;
  registers: string;
  /** Its execution that is nearest to the origin. Without one, the other three are absent too. */
  place?: Place;
  /** All its executions that count, which lie from the first index of the lane to before the end. */
  count?: number;
  firstIndex?: number;
  endIndex?: number;
}

/** What the search met where it found no write: the wave's launch or end, the trace's, unknown code, or its limit. */
export type ValueEnd = 'wave' | 'trace' | 'code' | 'limit';

export interface ValueSide {
  /** The nearest first. */
  links: ValueLink[];
  /** The registers that came to each. */
  ends: Partial<Record<ValueEnd, string>>;
  omitsReads: boolean;
  doubts: string[];
}

/** Empty while the trace loads. Without an origin, it comes from the control-flow graph. */
export interface RegisterUsesReply {
  registers?: string;
  origin?: Place;
  wave?: number;
  mayHaveGaps?: boolean;
  /** Only for an operand that is read. */
  before?: ValueSide;
  after?: ValueSide;
}

/** The origin is the row's execution nearest to this slice in its wave, or else its first in the scope. */
interface Near {
  nearTrack?: number;
  nearLevel?: number;
  nearIndex?: number;
}

export interface RegisterQueries {
  instruction: [{ label: number }, InstructionReply];
  /** With four 16-bit numbers for each label, which code/live.ts reads. */
  liveCounts: [object, object];
  liveSet: [{ label: number }, LiveSetReply];
  registerUses: [Scope & Near & { label: number; operand: number }, RegisterUsesReply];
}
