/** The ruler, and the grid that goes with it. */
import { formatTime } from '../format';
import { markers } from '../state/markers';
import { roundStep, spanOf } from '../state/range';
import { tracks, unit } from '../state/trace';
import { range, width, xAt } from '../state/view';
import { fillSharp, ink, prepare } from './canvas';

const RULER_HEIGHT = 22;
const LEAST_TICK_PIXELS = 110;

export function ticks(): { step: number; times: number[] } {
  const step = roundStep((spanOf(range.value) / Math.max(width.value, 1)) * LEAST_TICK_PIXELS);
  // Without tracks there is no time to name.
  if (tracks.value.length === 0) return { step, times: [] };
  const first = Math.ceil(range.value.from / step);
  return {
    step,
    times: Array.from(
      { length: Math.max(Math.floor(range.value.to / step) - first + 1, 0) },
      (_, i) => (first + i) * step,
    ),
  };
}

export function drawRuler(canvas: HTMLCanvasElement): void {
  const context = prepare(canvas, width.value, RULER_HEIGHT);
  if (!context) return;
  const { step, times } = ticks();
  context.fillStyle = ink.value.dim;
  for (const time of times) {
    const x = xAt(time);
    fillSharp(context, x, RULER_HEIGHT - 7, x, RULER_HEIGHT);
    const text = formatTime(time, unit.value, step, range.value.to);
    const left = x + 4;
    // A number that the edge cuts would read as another.
    if (left + context.measureText(text).width <= width.value) context.fillText(text, left, RULER_HEIGHT / 2);
  }
  context.fillStyle = ink.value.alert;
  for (const x of markers.value.map(xAt)) context.fill(new Path2D(`M${x - 4.5},${RULER_HEIGHT - 7}h10l-5,7z`));
}
