/** The typical iteration of a loop, as the waves of one SIMD ran it. Times count from its begin. */

/** A `row` is a key of the pass's `instructions`. */
export interface PassStep {
  row: number;
  start: number;
  stall: number;
  issue: number;
  /** The name of the style of its issue. */
  style: string;
  /** Of its stall, as the budget labels it. */
  cause?: string;
  /** The row that a wait blocked on. */
  producer?: number;
}

export interface PassSlot {
  slot: number;
  /** Absent in a baseline, and where the lane was not loaded. */
  track?: number;
  /** When it holds a wave. */
  lives: { from: number; to: number }[];
  steps: PassStep[];
}

/** A matrix instruction holds the pipe, or the pipe is idle until `slot` issues one. */
export interface PipeStretch {
  from: number;
  to: number;
  issued: number;
  slot: number;
  row?: number;
  idleCause?: string;
}

export interface PassInstruction {
  address: string;
  text: string;
  source: string;
  label?: number;
}

export interface Pass {
  /** The row with which each iteration begins. */
  header: number;
  /** It is iteration `number` of the `waveIterations` that the wave in `slot` of this SIMD ran. */
  simd: string;
  slot: number;
  number: number;
  waveIterations: number;
  /** Of all waves. `cycles` is their median. */
  iterations: number;
  p10: number;
  p90: number;
  cycles: number;
  /** On the timeline. */
  begin: number;
  isSynthetic: boolean;
  /** Above 1, it has only what runs at the middle of each stretch of so many cycles. */
  grain: number;
  /** The instructions of its own wave, and the cycles for which the matrix pipe is full. Both are exact. */
  executed: number;
  matrixBusy: number;
  isMatrixGuessed: boolean;
  slots: PassSlot[];
  pipe: PipeStretch[];
  instructions: Record<number, PassInstruction>;
}

export interface NoPass {
  whyNot: string;
}

export interface Iteration {
  /** Both are absent before the analyses have run, and where a comparison was asked for but there is none. */
  after?: Pass | NoPass;
  before?: Pass | NoPass;
  /** Of an iteration after, where one before is 1. */
  work?: number;
}

export interface IterationQueries {
  /** Without `loop`, the main loop. */
  iteration: [{ loop?: number; compares?: boolean }, Iteration];
}
