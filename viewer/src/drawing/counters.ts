/** Draws a counter's or a load's row: its columns, and above them a caption with the greatest value. */
import { formatShort } from '../format';
import type { Track } from '../protocol/types';
import type { Band } from '../state/rows';
import { width } from '../state/view';
import { fillSharp, ink } from './canvas';

/** The caption also uses the gap between two rows, so it takes less of the band than its letters are high. */
const CAPTION_MIDDLE = 4;
const CAPTION_HEIGHT = 11;
const BASELINE_OPACITY = 0.35;

/** Stretches the row's columns, which the atlas holds, between two heights. */
type DrawColumns = (top: number, bottom: number) => void;

interface Scale {
  caption: string;
  /** How much of the row's height the greatest value fills. */
  reach: number;
}

const grouping = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 6 });

function scaleOf(highest: string): Scale {
  const [number, ...words] = highest.split(' ');
  const value = Number(number);
  const unit = words.join(' ');
  // The program gives six digits, so a larger number must not look exact.
  const figure = value < 1e6 ? grouping.format(value) : formatShort(value);
  const space = unit.startsWith('%') ? '' : ' ';
  const isOnePlural = value === 1 && /^[a-z]{3,}s$/.test(unit);
  return {
    caption: `max ${figure}${space}${isOnePlural ? unit.slice(0, -1) : unit}`,
    // Shares have one scale, or a stall of 1% would look as large as work of 90% in the row above.
    reach: unit === '%' ? Math.min(value / 100, 1) : 1,
  };
}

/** It leaves the context's colour as it was. */
export function drawCounter(context: CanvasRenderingContext2D, track: Track, band: Band, columns: DrawColumns): void {
  const bottom = band.top + band.height;
  if (!track.highest) {
    columns(band.top, bottom);
    return;
  }
  const { caption, reach } = scaleOf(track.highest);
  columns(bottom - Math.max((band.height - CAPTION_HEIGHT) * reach, 1), bottom);
  const { fillStyle } = context;
  // Without this line, a caption could be taken for that of the columns just above it.
  context.fillStyle = ink.value.dim;
  context.globalAlpha = BASELINE_OPACITY;
  fillSharp(context, 0, bottom, width.value, bottom + 1);
  context.globalAlpha = 1;
  context.fillText(caption, 4, band.top + CAPTION_MIDDLE);
  context.fillStyle = fillStyle;
}
