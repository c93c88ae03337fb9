/** Draws a counter's or a load's row. */
import type { Track } from '../protocol/types';
import type { Band } from '../state/rows';
import { ink } from './canvas';

/** Stretches the row's columns, which the atlas holds, between two heights. */
type DrawColumns = (top: number, bottom: number) => void;

/** It leaves the context's colour as it was. */
export function drawCounter(context: CanvasRenderingContext2D, track: Track, band: Band, columns: DrawColumns): void {
  columns(band.top, band.top + band.height);
  if (!track.highest) return;
  const { fillStyle } = context;
  context.fillStyle = ink.value.text;
  context.fillText(`max ${track.highest}`, 4, band.top + 7);
  context.fillStyle = fillStyle;
}
