/** Turns a row of many narrow slices into pixels, which take the same time to draw however many slices they hold. */
import { type FrameRow, STALLED } from '../protocol/frame';
import { type Track, WAVES } from '../protocol/types';

/** In pixels. Slices that are wider on average are drawn one by one, which is sharper on a dense screen. */
const MOST_MEAN_WIDTH = 32;
/** In pixels. A bar of this width leaves its last one empty, to part it from the next. */
export const LEAST_PARTED_WIDTH = 4;

/** Slices that overlap need their sub-rows, and other kinds have shapes of their own. */
function hasPlainBars({ kind, subRows }: Track, level: number): boolean {
  return subRows === 1 && (kind === 'slices' || (kind === 'lane' && level !== WAVES));
}

export function flattenCrowd(track: Track, level: number, row: FrameRow, width: number): FrameRow {
  const isCrowded = row.slices.length * MOST_MEAN_WIDTH > width;
  if (!isCrowded || row.layers.length > 0 || !hasPlainBars(track, level)) return row;
  const pixels = new Uint8Array(width);
  // fill() would count a negative place from the end.
  const fill = (pixel: number, from: number, to: number): void =>
    void pixels.fill(pixel, Math.max(Math.round(from), 0), Math.max(Math.round(to), 0));
  for (const { left, issue, style } of row.slices) fill(style + 1 + STALLED, left, issue);
  for (const { left, issue, right, style } of row.slices) {
    const isAllStall = right === issue && issue > left;
    if (isAllStall) continue;
    const gap = right - issue >= LEAST_PARTED_WIDTH ? 1 : 0;
    fill(style + 1, issue, Math.max(right - gap, issue + 1));
  }
  return { slices: row.slices.filter(({ label }) => label), layers: [pixels] };
}
