/** The ruler, and the grid that goes with it. */
import { clamp } from '../clamp';
import { formatDuration, formatTime } from '../format';
import { markers } from '../state/markers';
import { roundStep, spanOf } from '../state/range';
import { tracks, unit } from '../state/trace';
import { measurement, range, width, xAt } from '../state/view';
import { fillSharp, ink, prepare } from './canvas';

const RULER_HEIGHT = 22;
const LEAST_TICK_PIXELS = 110;
const LABEL_MARGIN = 130;
/** The label has larger letters than the ruler, and padding. */
const LABEL_SCALE = 1.2;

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

/** The text over the ruler that says what is measured, and the pixel of its middle. */
export function measurementLabel(): { text: string; middle: number } | undefined {
  const band = measurement.value;
  if (!band) return undefined;
  const [from, to] = [band.from, band.to].map((time) => formatTime(time, unit.value));
  return {
    text: `Δ ${formatDuration(band.to - band.from, unit.value)} [${from}, ${to}]`,
    middle: clamp((xAt(band.from) + xAt(band.to)) / 2, LABEL_MARGIN, width.value - LABEL_MARGIN),
  };
}

function isUnderLabel(context: CanvasRenderingContext2D, left: number, right: number): boolean {
  const label = measurementLabel();
  if (!label) return false;
  const reach = (context.measureText(label.text).width * LABEL_SCALE) / 2;
  return right > label.middle - reach && left < label.middle + reach;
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
    const right = left + context.measureText(text).width;
    // A number that the edge or the label cuts would read as another.
    if (right <= width.value && !isUnderLabel(context, left, right)) context.fillText(text, left, RULER_HEIGHT / 2);
  }
  context.fillStyle = ink.value.alert;
  for (const x of markers.value.map(xAt)) context.fill(new Path2D(`M${x - 4.5},${RULER_HEIGHT - 7}h10l-5,7z`));
}
