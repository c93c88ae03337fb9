/** The part of the timeline that is on the screen. */
import { computed, signal } from '@preact/signals';
import { clampRange, LEAST_SPAN, type Range, spanOf, zoomRange } from './range';
import { onNewView, status } from './trace';

/** A short slice is fitted with its neighbours around it. */
const LEAST_FITTED_SPAN = 40;

const wholeFrom = computed(() => status.value?.start ?? 0);
const wholeTo = computed(() => Math.max(status.value?.end ?? 0, wholeFrom.value + LEAST_SPAN));
export const whole = computed<Range>(() => ({ from: wholeFrom.value, to: wholeTo.value }));

/** Undefined shows the whole trace, also while that grows. */
export const chosenRange = signal<Range | undefined>(undefined);
export const range = computed(() => (chosenRange.value ? clampRange(chosenRange.value, whole.value) : whole.value));
export const measurement = signal<Range | undefined>(undefined);

/** Of the plot, in CSS pixels. */
export const width = signal(0);
export const height = signal(0);
export const scrollTop = signal(0);

onNewView(() => {
  chosenRange.value = measurement.value = undefined;
  scrollTop.value = 0;
});

export const timeAt = (x: number): number => range.value.from + (x / width.value) * spanOf(range.value);
export const xAt = (time: number): number => ((time - range.value.from) / spanOf(range.value)) * width.value;

export function zoom(factor: number, share = 0.5): void {
  chosenRange.value = zoomRange(range.value, factor, share, whole.value);
}

export function panTo(from: number): void {
  chosenRange.value = clampRange({ from, to: from + spanOf(range.value) }, whole.value);
}

export function pan(share: number): void {
  panTo(range.value.from + share * spanOf(range.value));
}

/** Puts a time a little left of the middle, so that what follows it shows. */
export function bringIntoView(time: number): void {
  panTo(time - 0.35 * spanOf(range.value));
}

export function fit({ from, to }: Range): void {
  const margin = Math.max((to - from) / 10, (LEAST_FITTED_SPAN - (to - from)) / 2);
  chosenRange.value = clampRange({ from: from - margin, to: to + margin }, whole.value);
}
