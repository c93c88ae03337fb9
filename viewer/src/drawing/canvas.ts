/** A canvas that is sharp at any pixel density, and the theme's colours for it. */
import { computed } from '@preact/signals';
import { isDark, pixelRatio } from '../state/theme';

export const FONT = '11px system-ui, sans-serif';
export const SMALL_FONT = '9px system-ui, sans-serif';

export const ink = computed(() => {
  const style = getComputedStyle(document.documentElement);
  const read = (name: string): string => style.getPropertyValue(`--${name}`).trim();
  return {
    isDark: isDark.value,
    text: read('text'),
    dim: read('dim'),
    grid: read('grid'),
    page: read('page'),
    wave: read('wave'),
    accent: read('accent'),
    alert: read('alert'),
    heat: read('heat'),
    found: read('found'),
  };
});

/** As of the last prepare(). Reading the signal for each rectangle would cost more than drawing it. */
let ratio = 1;

/** Clears it, and gives a context that counts in CSS pixels. */
export function prepare(canvas: HTMLCanvasElement, width: number, height: number): CanvasRenderingContext2D | null {
  ratio = pixelRatio.value;
  const [across, down] = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width !== across) canvas.width = across;
  if (canvas.height !== down) canvas.height = down;
  canvas.style.width = `${across / ratio}px`;
  canvas.style.height = `${down / ratio}px`;
  const context = canvas.getContext('2d');
  if (!context) return null;
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.clearRect(0, 0, width + 1, height + 1);
  context.font = FONT;
  context.textBaseline = 'middle';
  context.imageSmoothingEnabled = false;
  return context;
}

/** The nearest edge between device pixels. */
export const snap = (position: number): number => Math.round(position * ratio) / ratio;

/** A rectangle on whole device pixels, at least one of them wide. */
export function fillSharp(
  context: CanvasRenderingContext2D,
  left: number,
  top: number,
  right: number,
  bottom: number,
): void {
  const x = snap(left);
  const y = snap(top);
  context.fillRect(x, y, Math.max(snap(right) - x, 1 / ratio), Math.max(snap(bottom) - y, 1 / ratio));
}

const CUT_SIGN = '…';
/** By font, then by letter. */
const letterWidths = new Map<string, Map<string, number>>();

function widthOf(context: CanvasRenderingContext2D, widths: Map<string, number>, letter: string): number {
  if (!widths.has(letter)) widths.set(letter, context.measureText(letter).width);
  return widths.get(letter) ?? 0;
}

/** The text, or its start and a sign that it is cut. That is much cheaper than clipping it. `font` is the context's. */
export function textThatFits(context: CanvasRenderingContext2D, font: string, text: string, room: number): string {
  const widths = letterWidths.get(font) ?? new Map<string, number>();
  letterWidths.set(font, widths);
  const signWidth = widthOf(context, widths, CUT_SIGN);
  let length = 0;
  for (const letter of text) {
    room -= widthOf(context, widths, letter);
    if (room < 0) return length ? text.slice(0, length) + CUT_SIGN : '';
    if (room >= signWidth) length += letter.length;
  }
  return text;
}
