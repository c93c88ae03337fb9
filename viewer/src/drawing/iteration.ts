/** Draws a row of a typical iteration, and the ruler for its rows. */
import { formatNumber } from '../format';
import type { Caption, PassRow, Piece } from '../iteration/pieces';
import { roundStep } from '../state/range';
import { colorOf } from '../state/stored';
import { fillSharp, ink, prepare, textThatFits } from './canvas';
import { textOn } from './colors';

export const RULER_HEIGHT = 17;
const LEAST_TICK_PIXELS = 80;
/** Above a row's bars, for the marks where iterations begin. */
const MARK_HEIGHT = 4;
const CAPTION_HEIGHT = 14;
const LEAST_LABELLED_HEIGHT = 12;
const LEAST_LABELLED_WIDTH = 30;

/** All rows of a picture share it. */
export interface Scale {
  width: number;
  cycles: number;
}

export interface RowSize {
  bar: number;
  hasCaptions: boolean;
}

export const heightOfRow = ({ bar, hasCaptions }: RowSize): number =>
  MARK_HEIGHT + bar + (hasCaptions ? CAPTION_HEIGHT : 0);

const xOf = ({ width, cycles }: Scale, time: number): number => (time * width) / cycles;

function ticksOf(scale: Scale): number[] {
  const step = roundStep((scale.cycles / Math.max(scale.width, 1)) * LEAST_TICK_PIXELS);
  return Array.from({ length: Math.ceil(scale.cycles / step) }, (_, index) => index * step);
}

export function drawPassRuler(canvas: HTMLCanvasElement, scale: Scale): void {
  const context = prepare(canvas, scale.width, RULER_HEIGHT);
  if (!context) return;
  context.fillStyle = ink.value.dim;
  for (const time of ticksOf(scale)) {
    const [x, text] = [xOf(scale, time), formatNumber(time)];
    fillSharp(context, x, 0, x, 6);
    if (x + 4 + context.measureText(text).width <= scale.width) context.fillText(text, x + 4, RULER_HEIGHT / 2);
  }
}

function drawPiece(context: CanvasRenderingContext2D, scale: Scale, piece: Piece, height: number): void {
  if (!piece.look) return;
  const [left, right] = [xOf(scale, piece.from), xOf(scale, piece.to)];
  const color = colorOf(piece.look) ?? ink.value.dim;
  context.fillStyle = color;
  fillSharp(context, left, MARK_HEIGHT, right - (right - left >= 5 ? 1 : 0), MARK_HEIGHT + height);
  if (height < LEAST_LABELLED_HEIGHT || right - left < LEAST_LABELLED_WIDTH) return;
  context.fillStyle = textOn(color);
  const text = textThatFits(context, piece.label, right - left - 6);
  context.fillText(text, Math.round(left + 3), MARK_HEIGHT + height / 2 + 0.5);
}

/** As many of its counts as fit. One that is cut would be another number. */
function drawCaption(context: CanvasRenderingContext2D, scale: Scale, caption: Caption, top: number): void {
  const [left, right] = [xOf(scale, caption.from), xOf(scale, caption.to)];
  const counts = caption.text.split(', ');
  const forms = counts.map((_, dropped) => counts.slice(0, counts.length - dropped).join(', ') + (dropped ? ' …' : ''));
  const text = forms.find((form) => context.measureText(form).width <= right - left);
  if (!text) return;
  context.fillStyle = ink.value.dim;
  fillSharp(context, left, top + 1, right, top + 2);
  context.fillText(text, Math.round(left), top + CAPTION_HEIGHT / 2 + 2);
}

export function drawPassRow(canvas: HTMLCanvasElement, scale: Scale, row: PassRow, size: RowSize): void {
  const height = heightOfRow(size);
  const context = prepare(canvas, scale.width, height);
  if (!context) return;
  const bottom = MARK_HEIGHT + size.bar;
  context.fillStyle = ink.value.grid;
  for (const time of ticksOf(scale)) fillSharp(context, xOf(scale, time), 0, xOf(scale, time), height);
  context.fillStyle = ink.value.wave;
  for (const { from, to } of row.lives) fillSharp(context, xOf(scale, from), MARK_HEIGHT, xOf(scale, to), bottom);
  for (const piece of row.pieces) drawPiece(context, scale, piece, size.bar);
  context.fillStyle = ink.value.text;
  for (const time of row.beginnings) context.fill(new Path2D(`M${xOf(scale, time) - 4},0h8l-4,${MARK_HEIGHT}z`));
  if (size.hasCaptions) for (const caption of row.captions) drawCaption(context, scale, caption, bottom);
}
