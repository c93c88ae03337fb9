/** A pass as rows of pieces, each with one look. Drawing and pointing both go by these. */
import type { Pass, PassSlot, PassStep, PipeStretch } from '../protocol/types';

export const MATRIX_STYLE = 'MFMA';
/** Of waits and the like, which use no pipe. */
const IMMEDIATE_STYLE = 'IMMED';
/** A wait that takes this share of the pass parts two bursts of work. */
const LEAST_PARTING_SHARE = 0.015;
/** So many matrix instructions, each within this share of the pass after the one before, are a burst of their own. */
const LEAST_MATRIX_BURST = 4;
const MOST_MATRIX_GAP_SHARE = 0.04;

export interface Span {
  from: number;
  to: number;
}

export interface Piece extends Span {
  /** The name of a style or of a cause. Undefined where the matrix pipe is idle. */
  look: string | undefined;
  /** The instruction of that style could not issue yet. */
  isStall?: boolean;
  label: string;
  of: PassStep | PipeStretch;
}

export interface Caption extends Span {
  text: string;
}

export interface PassRow {
  /** Undefined for the matrix pipe. */
  slot?: PassSlot;
  lives: Span[];
  pieces: Piece[];
  /** When a wave begins an iteration. */
  beginnings: number[];
  captions: Caption[];
}

/** Cuts a span to the pass. In a sampled pass it also grows to the stretches that it stands for. */
function shown({ cycles, grain }: Pass, from: number, to: number): Span {
  const snapped = (time: number): number => Math.min(Math.round(Math.max(time, 0) / grain) * grain, cycles);
  return { from: snapped(from), to: snapped(to) };
}

const isSeen = ({ from, to }: Span): boolean => to > from;
/** The labels of causes are those of the budget. A stall holds up work; all else with a cause is a wait. */
const isWait = ({ cause }: PassStep): boolean => cause !== undefined && !cause.startsWith('stalled');
const isCategory = (style: string): boolean => style === style.toUpperCase();

function piecesOfStep(pass: Pass, step: PassStep): Piece[] {
  const text = pass.instructions[step.row]?.text ?? '';
  const issued = step.start + step.stall;
  const held = isWait(step) ? { look: step.cause } : { look: step.style, isStall: true };
  return [
    { ...shown(pass, step.start, issued), ...held, label: text, of: step },
    { ...shown(pass, issued, issued + step.issue), look: step.style, label: step.stall ? '' : text, of: step },
  ].filter(isSeen);
}

/** As "16 MFMA, 4 LDS", with the styles that take most of the burst's time first. */
function captionOf(pass: Pass, burst: PassStep[]): Caption[] {
  const tallies = new Map<string, { count: number; cycles: number }>();
  for (const { style, stall, issue } of burst) {
    const { count = 0, cycles = 0 } = tallies.get(style) ?? {};
    tallies.set(style, { count: count + 1, cycles: cycles + stall + issue });
  }
  const ranked = [...tallies].sort(([, a], [, b]) => b.cycles - a.cycles);
  const [first, last] = [burst[0], burst[burst.length - 1]];
  if (!first || !last) return [];
  const span = shown(pass, first.start, last.start + last.stall + last.issue);
  return [{ ...span, text: ranked.map(([style, { count }]) => `${count} ${style}`).join(', ') }];
}

/** The first and the last step of each burst of matrix instructions. */
function matrixEdges(pass: Pass, steps: PassStep[]): { firsts: Set<PassStep>; lasts: Set<PassStep> } {
  const runs: PassStep[][] = [];
  let runEnd = -Infinity;
  for (const step of steps.filter(({ style }) => style === MATRIX_STYLE)) {
    if (step.start - runEnd > MOST_MATRIX_GAP_SHARE * pass.cycles) runs.push([]);
    runs[runs.length - 1]?.push(step);
    runEnd = step.start + step.stall + step.issue;
  }
  const bursts = runs.filter((run) => run.length >= LEAST_MATRIX_BURST);
  return {
    firsts: new Set(bursts.flatMap((run) => run.slice(0, 1))),
    lasts: new Set(bursts.flatMap((run) => run.slice(-1))),
  };
}

/** Counts what a wave issues in each burst. A sample cannot be counted. */
function captionsOf(pass: Pass, steps: PassStep[]): Caption[] {
  if (pass.grain > 1) return [];
  const bursts: PassStep[][] = [[]];
  const { firsts, lasts } = matrixEdges(pass, steps);
  for (const step of steps) {
    const isLongWait = isWait(step) && step.stall >= LEAST_PARTING_SHARE * pass.cycles;
    if (isLongWait || firsts.has(step)) bursts.push([]);
    if (isCategory(step.style) && step.style !== IMMEDIATE_STYLE) bursts[bursts.length - 1]?.push(step);
    if (lasts.has(step)) bursts.push([]);
  }
  return bursts.flatMap((burst) => captionOf(pass, burst));
}

function rowOfSlot(pass: Pass, slot: PassSlot): PassRow {
  const beginnings = slot.steps.filter(({ row, start }) => row === pass.header && start >= 0).map(({ start }) => start);
  return {
    slot,
    lives: slot.lives.map(({ from, to }) => shown(pass, from, to)),
    pieces: slot.steps.flatMap((step) => piecesOfStep(pass, step)),
    beginnings: pass.grain > 1 ? [] : beginnings,
    captions: captionsOf(pass, slot.steps),
  };
}

/** Where several waves share the pipe, each run of one wave's instructions is named after it. */
function feedersOf(pass: Pass): Caption[] {
  const runs: Caption[] = [];
  for (const stretch of pass.slots.length > 1 ? pass.pipe : []) {
    if (stretch.idleCause) continue;
    const next = { ...shown(pass, stretch.from, stretch.to), text: `slot ${stretch.slot}` };
    const run = runs[runs.length - 1];
    if (run?.text === next.text && next.from - run.to < LEAST_PARTING_SHARE * pass.cycles) run.to = next.to;
    else runs.push(next);
  }
  return runs;
}

function rowOfPipe(pass: Pass): PassRow {
  const pieces = pass.pipe.map((stretch) => ({
    ...shown(pass, stretch.from, stretch.to),
    look: stretch.idleCause ? undefined : MATRIX_STYLE,
    label: '',
    of: stretch,
  }));
  const lives = [{ from: 0, to: pass.cycles }];
  return { lives, pieces: pieces.filter(isSeen), beginnings: [], captions: feedersOf(pass) };
}

/** A row for each slot, and one for the matrix pipe unless it has nothing to do with this stretch of time. */
export function rowsOfPass(pass: Pass): PassRow[] {
  const slots = pass.slots.map((slot) => rowOfSlot(pass, slot));
  return pass.pipe.length > 0 ? [...slots, rowOfPipe(pass)] : slots;
}

/** The piece at a time, or else the nearest within `reach`. */
export function pieceAt({ pieces }: PassRow, time: number, reach: number): Piece | undefined {
  const distance = ({ from, to }: Span): number => Math.max(from - time, time - to, 0);
  const near = pieces.filter((piece) => distance(piece) <= reach);
  return near.sort((a, b) => distance(a) - distance(b))[0];
}

/** The looks of these pieces, those with most time first. */
function rankedLooks(pieces: Piece[]): string[] {
  const cycles = new Map<string, number>();
  for (const { look, from, to } of pieces) if (look) cycles.set(look, (cycles.get(look) ?? 0) + to - from);
  return [...cycles].sort(([, a], [, b]) => b - a).map(([look]) => look);
}

/** All looks in the rows: the categories that issue, those that stall, and the causes of waits. */
export function looksOf(rows: PassRow[]): { issued: string[]; stalled: string[]; waits: string[] } {
  const pieces = rows.flatMap((row) => row.pieces);
  const others = rankedLooks(pieces.filter(({ isStall }) => !isStall));
  return {
    issued: others.filter(isCategory),
    stalled: rankedLooks(pieces.filter(({ isStall }) => isStall)),
    waits: others.filter((look) => !isCategory(look)),
  };
}
