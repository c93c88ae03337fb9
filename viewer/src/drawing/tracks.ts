/** Draws the tracks from the frame that is held. */
import type { FrameRow, FrameSlice } from '../protocol/frame';
import { type Track, WAVES } from '../protocol/types';
import { type Frame, frame, shownRows } from '../state/frames';
import { colors, paints, stalledPaints } from '../state/palette';
import type { Band } from '../state/rows';
import { width, xAt } from '../state/view';
import { atlas, isGraph } from './atlas';
import { fillSharp, FONT, ink, SMALL_FONT, snap, textThatFits } from './canvas';
import { drawCounter } from './counters';
import { LEAST_PARTED_WIDTH } from './crowds';
import { edgeOf, LEAST_EDGED_HEIGHT, type Paint } from './paints';

/** In pixels. */
const LEAST_WAVE_GAP = 2;
const LEAST_GAPPED_HEIGHT = 5;
/** A lower box lies in a sub-row: it leaves a gap below, and its label is small. */
const LEAST_FULL_HEIGHT = 12;

const isSolid = ({ top, body, bottom }: Paint): boolean => top === body && bottom === body;

/** A slice on the screen. */
interface Box extends FrameSlice {
  top: number;
  bottom: number;
}

class Painter {
  private readonly left: number;
  private readonly scale: number;
  private color = '';
  private font = FONT;
  private readonly paints = paints.value;
  private readonly stalledPaints = stalledPaints.value;

  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly held: Frame,
  ) {
    this.left = xAt(held.from);
    this.scale = (xAt(held.to) - this.left) / held.width;
  }

  /** From a pixel of the frame to one of the screen. */
  private x(pixel: number): number {
    return this.left + pixel * this.scale;
  }

  /** The canvas parses each colour that it is given. */
  private use(color = ink.value.dim): void {
    if (color !== this.color) this.context.fillStyle = this.color = color;
  }

  private useFont(font: string): void {
    if (font !== this.font) this.context.font = this.font = font;
  }

  paint(track: Track, band: Band, row: FrameRow): void {
    const [first] = row.layers;
    if (isGraph(track)) this.graph(track, band, row);
    else if (track.kind === 'lane' && band.level === WAVES) this.waves(band, row);
    else {
      const hasGap = track.kind !== 'lane' && band.height > 2;
      const inner = { ...band, height: band.height - (hasGap ? 1 : 0) };
      if (first && track.kind === 'signal') this.stretch(row, 0, band.height, inner.top, inner.top + inner.height);
      else if (first) this.pixels(inner, row);
      if (track.kind === 'marks') for (const slice of row.slices) this.mark(inner, slice);
      else this.slices(this.boxesOf(inner, row.slices, first ? 1 : track.subRows));
    }
  }

  /** Stretches `count` of the row's lines in the atlas, from its `first`. */
  private stretch(row: FrameRow, first: number, count: number, top: number, bottom: number): void {
    const { canvas, lines } = atlas.value;
    const { width } = this.held;
    const line = (lines.get(row) ?? 0) + first;
    const [y, height] = [snap(top), snap(bottom) - snap(top)];
    this.context.drawImage(canvas, 0, line, width, count, this.left, y, width * this.scale, height);
  }

  private pixels({ top, height }: Band, row: FrameRow): void {
    const bottom = top + height;
    const edge = edgeOf(height);
    if (edge === 0) return this.stretch(row, 0, 1, top, bottom);
    this.stretch(row, 0, 1, top + edge, bottom - edge);
    this.stretch(row, 1, 1, top, top + edge);
    this.stretch(row, 2, 1, bottom - edge, bottom);
  }

  private boxesOf(band: Band, slices: FrameSlice[], subRows: number): Box[] {
    let busyUntil = -Infinity;
    return slices.map(({ left, issue, right, style, subRow, label }, index) => {
      // One that overlaps no other keeps the whole height.
      const isAlone = issue >= busyUntil && right <= (slices[index + 1]?.issue ?? Infinity);
      const height = isAlone ? band.height : band.height / subRows;
      const top = band.top + (isAlone ? 0 : Math.min(subRow, subRows - 1) * height);
      busyUntil = Math.max(busyUntil, right);
      const bottom = top + height;
      return { left: this.x(left), issue: this.x(issue), right: this.x(right), style, subRow, label, top, bottom };
    });
  }

  /** In passes, so that the colour seldom changes. */
  private slices(boxes: Box[]): void {
    for (const { left, issue, top, bottom, style } of boxes) {
      const paint = this.stalledPaints[style];
      if (paint && issue > left) this.edged(paint, left, top, issue, bottom);
    }
    for (const box of boxes) {
      const paint = this.paints[box.style];
      if (paint && (box.right > box.issue || box.issue === box.left)) this.bar(paint, box);
    }
    for (const box of boxes) if (box.label && box.bottom - box.top >= LEAST_EDGED_HEIGHT) this.label(box);
  }

  private edged(paint: Paint, left: number, top: number, right: number, bottom: number): void {
    const edge = edgeOf(bottom - top);
    this.use(paint.body);
    fillSharp(this.context, left, paint.top === paint.body ? top : top + edge, right, bottom - edge);
    if (edge === 0 || !paint.bottom) return;
    this.use(paint.bottom);
    fillSharp(this.context, left, bottom - edge, right, bottom);
    if (paint.top === paint.bottom) fillSharp(this.context, left, top, right, top + edge);
  }

  private bar(paint: Paint, { issue, right, top, bottom }: Box): void {
    const end = Math.max(right - (right - issue >= LEAST_PARTED_WIDTH ? 1 : 0), issue + 1);
    const foot = bottom - (bottom - top >= LEAST_GAPPED_HEIGHT && bottom - top < LEAST_FULL_HEIGHT ? 1 : 0);
    if (!isSolid(paint)) return this.edged(paint, issue, top, end, foot);
    this.use(paint.body);
    fillSharp(this.context, issue, top, end, foot);
  }

  /** On the stall or on the bar, whichever is longer. */
  private label({ label, left, issue, right, top, bottom, style }: Box): void {
    const isMostlyStall = issue - left > right - issue;
    const from = Math.max(isMostlyStall ? left : issue, 0) + 3;
    const room = Math.min(isMostlyStall ? issue : right, width.value) - 3 - from;
    const isSmall = bottom - top < LEAST_FULL_HEIGHT;
    this.use((isMostlyStall ? this.stalledPaints : this.paints)[style]?.text);
    this.useFont(isSmall ? SMALL_FONT : FONT);
    const text = textThatFits(this.context, this.font, label, room);
    this.context.fillText(text, Math.round(from), (top + bottom) / 2 + (isSmall ? -0.5 : 0.5));
  }

  private mark(band: Band, slice: FrameSlice): void {
    this.use(colors.value[slice.style]);
    this.context.fill(new Path2D(`M${this.x(slice.left)},${band.top + 1}l4,5.5l-4,5.5l-4,-5.5z`));
  }

  /** A tint for as long as a wave lives, and a line at each end. Waves that touch share both, which saves drawing. */
  private waves(band: Band, { slices }: FrameRow): void {
    const { context } = this;
    const bottom = band.top + band.height;
    const lines: number[] = [];
    let tintStart: number | undefined;
    this.use(ink.value.wave);
    for (const [index, slice] of slices.entries()) {
      const [left, right] = [this.x(slice.left), this.x(slice.right)];
      lines.push(left);
      tintStart ??= left;
      const gap = this.x(slices[index + 1]?.left ?? Infinity) - right;
      if (gap < LEAST_WAVE_GAP) continue;
      fillSharp(context, tintStart, band.top, right, bottom);
      lines.push(right - 1);
      tintStart = undefined;
    }
    this.use(ink.value.dim);
    for (const x of lines) fillSharp(context, x, band.top - 1, x + 1, bottom);
  }

  private graph(track: Track, band: Band, row: FrameRow): void {
    this.useFont(FONT);
    drawCounter(this.context, track, band, (top, bottom) => {
      this.stretch(row, 0, band.height, top, bottom);
    });
  }
}

export function drawTracks(context: CanvasRenderingContext2D): void {
  const held = frame.value;
  if (!held) return;
  const painter = new Painter(context, held);
  for (const { track, band, row } of shownRows.value) painter.paint(track, band, row);
}
