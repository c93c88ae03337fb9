/** Numbers and times for people. */
import { clamp } from './clamp';
import type { Status } from './protocol/types';

const grouping = new Intl.NumberFormat('en-US', { maximumFractionDigits: 2 });

const shortening = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

export const formatShort = (value: number): string => shortening.format(value);
export const formatNumber = (value: number): string => grouping.format(value + 0);
/** For nouns whose plural only adds an s. */
export const formatCount = (count: number, noun: string): string =>
  `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;

/** Nanoseconds show in the unit that suits `scale`, with enough digits to tell steps of `step` apart. */
function formatNanoseconds(value: number, scale: number, step: number): string {
  const power = clamp(Math.floor(Math.log10(Math.max(Math.abs(scale), 1)) / 3), 0, 3);
  const digits = clamp(3 * power - Math.floor(Math.log10(Math.max(step, 1))), 0, 9);
  return `${(value / 1000 ** power).toFixed(digits)} ${['ns', 'µs', 'ms', 's'][power]}`;
}

export function formatTime(value: number, unit: Status['unit'], step = 1, scale = value): string {
  return unit === 'cycles' ? formatNumber(Math.round(value)) : formatNanoseconds(value, scale, step);
}

export function formatDuration(value: number, unit: Status['unit']): string {
  return unit === 'cycles'
    ? `${formatNumber(Math.round(value))} cycles`
    : formatNanoseconds(value, value, Math.abs(value) / 1000);
}

export const formatShare = (part: number, whole: number): string => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
