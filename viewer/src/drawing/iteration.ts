/** Draws a row of a typical iteration, and the ruler for its rows. */
import { formatNumber } from '../format';
import { type Caption, MATRIX_STYLE, type PassRow, type Piece } from '../iteration/pieces';
import { paintOfLook } from '../state/palette';
import { roundStep } from '../state/range';
import { fillSharp, FONT, ink, prepare, snap, textThatFits } from './canvas';
import { LEAST_PARTED_WIDTH } from './crowds';
import { edgeOf } from './paints';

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
  const paint = paintOfLook(piece.look, piece.isStall);
  if (!paint) return;
  const left = xOf(scale, piece.from);
  const width = xOf(scale, piece.to) - left;
  // A gap tells two instructions apart, but a stall belongs to the issue that follows it.
  const right = left + width - (width >= LEAST_PARTED_WIDTH && !piece.isStall ? 1 : 0);
  const [top, bottom, edge] = [MARK_HEIGHT, MARK_HEIGHT + height, edgeOf(height)];
  const stripes = [
    [paint.top, top, top + edge],
    [paint.body, top + edge, bottom - edge],
    [paint.bottom, bottom - edge, bottom],
  ] as const;
  for (const [color, from, to] of stripes) {
    if (!color || to === from) continue;
    context.fillStyle = color;
    fillSharp(context, left, from, right, to);
  }
  if (height < LEAST_LABELLED_HEIGHT || width < LEAST_LABELLED_WIDTH) return;
  context.fillStyle = paint.text;
  context.fillText(textThatFits(context, FONT, piece.label, width - 6), Math.round(left + 3), (top + bottom) / 2 + 0.5);
}

/** Without gaps or a least width, so that the row is as full as the pipe. */
function drawPipe(context: CanvasRenderingContext2D, scale: Scale, row: PassRow, bottom: number): void {
  context.fillStyle = paintOfLook(MATRIX_STYLE)?.body ?? ink.value.dim;
  for (const { look, from, to } of row.pieces) {
    const [left, right] = [snap(xOf(scale, from)), snap(xOf(scale, to))];
    if (look && right > left) fillSharp(context, left, MARK_HEIGHT, right, bottom);
  }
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
  if (row.slot) for (const piece of row.pieces) drawPiece(context, scale, piece, size.bar);
  else drawPipe(context, scale, row, bottom);
  context.fillStyle = ink.value.text;
  for (const time of row.beginnings) context.fill(new Path2D(`M${xOf(scale, time) - 4},0h8l-4,${MARK_HEIGHT}z`));
  if (size.hasCaptions) for (const caption of row.captions) drawCaption(context, scale, caption, bottom);
}
