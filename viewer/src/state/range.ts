/** Arithmetic on time ranges. */
import { clamp } from '../clamp';

export interface Range {
  from: number;
  to: number;
}

/** In a narrow window, it leaves a slice of one cycle or nanosecond room for the start of its name. */
export const LEAST_SPAN = 10;

export const spanOf = (range: Range): number => range.to - range.from;

/** Keeps the span between the least and the whole, and the range inside the whole. */
export function clampRange(range: Range, whole: Range): Range {
  const span = clamp(spanOf(range), LEAST_SPAN, spanOf(whole));
  const from = clamp(range.from - (span - spanOf(range)) / 2, whole.from, whole.to - span);
  return { from, to: from + span };
}

/** Scales the span, and keeps in place the time that lies `share` of the way across. */
export function zoomRange(range: Range, factor: number, share: number, whole: Range): Range {
  const span = clamp(spanOf(range) * factor, LEAST_SPAN, spanOf(whole));
  const from = range.from + share * (spanOf(range) - span);
  return clampRange({ from, to: from + span }, whole);
}

/** A round step (1, 2 or 5 times a power of ten) that is at least `least`, and at least 1. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
}
