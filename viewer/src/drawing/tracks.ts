/** Draws the tracks from the frame that is held. */
import { computed } from '@preact/signals';
import { type FrameRow, type FrameSlice, STALLED } from '../protocol/frame';
import { STATES, type Track, WAVES } from '../protocol/types';
import { type Frame, frame, rowKey } from '../state/frames';
import { type Band, visibleRows } from '../state/rows';
import { colors, styles } from '../state/stored';
import { width, xAt } from '../state/view';
import { fillSharp, ink, snap } from './canvas';
import { rgbOf, textOn } from './colors';

const STALL_HEIGHT = 1;
/** A stall is a line, under a tint of the instruction that it holds up. */
const STALL_TINT = 0.36;
const LEAST_ROUNDED_WIDTH = 5;

const stallStyle = computed(() => styles.value.findIndex((style) => style.isStall));
const labelColors = computed(() => colors.value.map(textOn));

/** The rows that came as pixels, as an image to stretch: two lines for each, the bars and the stall line. */
const atlas = computed(() => {
  const lines = new Map<FrameRow, number>();
  for (const row of frame.value?.rows.values() ?? []) if (row.layers.length === 1) lines.set(row, 2 * lines.size);
  const canvas = document.createElement('canvas');
  const image = new ImageData((canvas.width = frame.value?.width ?? 1), (canvas.height = 2 * lines.size + 1));
  const words = new Uint32Array(image.data.buffer);
  const [above, below] = [new Uint32Array(256), new Uint32Array(256)];
  const wordOf = (style: number, alpha: number): number => {
    const [red, green, blue] = rgbOf(colors.value[style] ?? '#000000');
    return ((255 * alpha) << 24) | (blue << 16) | (green << 8) | red;
  };
  colors.value.forEach((_, style) => {
    above[style + 1] = wordOf(style, 1);
    above[style + 1 + STALLED] = wordOf(style, STALL_TINT);
    below[style + 1 + STALLED] = wordOf(stallStyle.value, 1);
  });
  for (const [row, line] of lines)
    row.layers[0]?.forEach((pixel, x) => {
      words[line * image.width + x] = above[pixel] ?? 0;
      words[(line + 1) * image.width + x] = below[pixel] ?? 0;
    });
  canvas.getContext('2d')?.putImageData(image, 0, 0);
  return { canvas, lines };
});

class Painter {
  private readonly left: number;
  private readonly scale: number;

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

  private use(style: number): void {
    this.context.fillStyle = colors.value[style] ?? ink.value.dim;
  }

  paint(track: Track, band: Band, row: FrameRow): void {
    const [first, second] = row.layers;
    if (track.kind === 'counter' && first && second) this.counter(track, band, first, second);
    else if (track.kind === 'load' && first) this.columns(track.style, band, first, 0);
    else if (track.kind === 'lane' && band.level === WAVES) this.waves(band, row);
    else {
      const hasGap = track.kind !== 'lane' && band.height > 2;
      const inner = { ...band, height: band.height - (hasGap ? 1 : 0) };
      if (first) this.pixels(inner, row, track.kind === 'lane' && band.level !== STATES);
      let busyUntil = -Infinity;
      row.slices.forEach((slice, index) => {
        // One that overlaps no other keeps the whole height.
        const isAlone = slice.issue >= busyUntil && slice.right <= (row.slices[index + 1]?.issue ?? Infinity);
        busyUntil = Math.max(busyUntil, slice.right);
        if (track.kind === 'marks') this.mark(inner, slice);
        else this.slice(inner, slice, first || isAlone ? 1 : track.subRows);
      });
    }
  }

  private pixels(band: Band, row: FrameRow, hasStalls: boolean): void {
    const line = atlas.value.lines.get(row) ?? 0;
    const bottom = band.top + band.height;
    const stretch = (from: number, top: number, end: number): void =>
      this.context.drawImage(
        atlas.value.canvas,
        0,
        from,
        this.held.width,
        1,
        this.left,
        snap(top),
        this.held.width * this.scale,
        snap(end) - snap(top),
      );
    stretch(line, band.top, bottom);
    if (hasStalls) stretch(line + 1, bottom - STALL_HEIGHT, bottom);
  }

  private slice(band: Band, slice: FrameSlice, subRows: number): void {
    const { context } = this;
    const top = band.top + (Math.min(slice.subRow, subRows - 1) * band.height) / subRows;
    const bottom = top + band.height / subRows;
    const [left, issue, right] = [this.x(slice.left), this.x(slice.issue), this.x(slice.right)];
    const hasLabel = slice.label && bottom - top >= 12;
    const isMostlyStall = issue - left > right - issue;
    if (issue > left) {
      this.use(slice.style);
      context.globalAlpha = STALL_TINT;
      fillSharp(context, left, top, issue, bottom);
      context.globalAlpha = 1;
      this.use(stallStyle.value);
      fillSharp(context, left, bottom - STALL_HEIGHT, issue, bottom);
      if (hasLabel && isMostlyStall) this.label(slice.label, ink.value.text, left, issue, (top + bottom) / 2);
      if (right === issue) return;
    }
    this.use(slice.style);
    if (right - issue < LEAST_ROUNDED_WIDTH || bottom - top < LEAST_ROUNDED_WIDTH) {
      fillSharp(context, issue, top, Math.max(right - (right - issue >= 3 ? 0.5 : 0), issue + 1), bottom);
      return;
    }
    context.beginPath();
    context.roundRect(
      snap(issue),
      snap(top),
      snap(right - 1) - snap(issue),
      snap(bottom - (subRows > 1 ? 1 : 0)) - snap(top),
      2,
    );
    context.fill();
    if (hasLabel && !isMostlyStall)
      this.label(slice.label, labelColors.value[slice.style], issue, right, (top + bottom) / 2);
  }

  private label(text: string, color: string | undefined, from: number, to: number, middle: number): void {
    const { context } = this;
    const [left, right] = [Math.max(from, 0) + 3, Math.min(to, width.value) - 3];
    context.save();
    context.beginPath();
    context.rect(left, middle - 8, Math.max(right - left, 0), 16);
    context.clip();
    context.fillStyle = color ?? ink.value.text;
    context.fillText(text, left, middle + 0.5);
    context.restore();
  }

  private mark(band: Band, slice: FrameSlice): void {
    this.use(slice.style);
    this.context.fill(new Path2D(`M${this.x(slice.left)},${band.top + 1}l4,5.5l-4,5.5l-4,-5.5z`));
  }

  /** A tint for as long as a wave lives, and a line where it begins. */
  private waves(band: Band, row: FrameRow): void {
    const { context } = this;
    const bottom = band.top + band.height;
    for (const slice of row.slices) {
      context.fillStyle = ink.value.wave;
      fillSharp(context, this.x(slice.left), band.top, this.x(slice.right), bottom);
      context.fillStyle = ink.value.dim;
      for (const edge of [this.x(slice.left), this.x(slice.right) - 1])
        fillSharp(context, edge, band.top - 1, edge + 1, bottom);
    }
  }

  /** Bars from the bottom, as high as each pixel's value is above `zero`. */
  private columns(style: number, band: Band, values: Uint8Array, zero: number): void {
    const bottom = band.top + band.height;
    this.use(style);
    for (let start = 0, end = 1; start < values.length; start = end++) {
      const value = values[start] ?? 0;
      while (values[end] === value) end++;
      const top = bottom - Math.max(((value - zero) / (255 - zero)) * band.height, 1);
      if (value > 0) fillSharp(this.context, this.x(start), top, this.x(end), bottom);
    }
  }

  private counter(track: Track, band: Band, lows: Uint8Array, highs: Uint8Array): void {
    this.context.globalAlpha = 0.4;
    this.columns(track.style, band, highs, 1);
    this.columns(track.style, band, lows, 1);
    this.context.globalAlpha = 1;
    this.context.fillStyle = ink.value.text;
    this.context.fillText(`max ${track.highest}`, 4, band.top + 7);
  }
}

export function drawTracks(context: CanvasRenderingContext2D): void {
  const held = frame.value;
  if (!held) return;
  const painter = new Painter(context, held);
  for (const { track, bands } of visibleRows.value)
    for (const band of bands) {
      const row = track && held.rows.get(rowKey(track.id, band.level));
      if (track && row) painter.paint(track, band, row);
    }
}
