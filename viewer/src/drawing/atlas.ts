/** The rows that came as pixels, as one image to stretch. Slices take two lines: the bars and the stall line.
 * A counter, load or signal takes as many as its band is high. */
import { computed } from '@preact/signals';
import { type FrameRow, STALLED } from '../protocol/frame';
import type { Track } from '../protocol/types';
import { frame, shownRows } from '../state/frames';
import type { Band } from '../state/rows';
import { colors, styles } from '../state/stored';
import { rgbOf } from './colors';

/** A stall is a line, under a tint of the instruction that it holds up. */
const STALL_OPACITY = 0x5c;
/** Between a counter's least and greatest value in a pixel. */
const SPREAD_OPACITY = 0x66;
const COUNTER_OPACITY = 0xa3;
/** Over the whole height wherever a signal holds at all, so that a rare event still shows. */
const PRESENCE_OPACITY = 0x38;

export const stallColor = computed(() => colors.value[styles.value.findIndex((style) => style.isStall)] ?? '#000000');
export const stallTints = computed(() => colors.value.map((color) => color + STALL_OPACITY.toString(16)));

function wordOf(color: string, opacity = 255): number {
  const [red, green, blue] = rgbOf(color);
  return (opacity << 24) | (blue << 16) | (green << 8) | red;
}

/** By a frame's pixel. */
const words = computed(() => {
  const [above, below] = [new Int32Array(256), new Int32Array(256)];
  colors.value.forEach((color, style) => {
    above[style + 1] = wordOf(color);
    above[style + 1 + STALLED] = wordOf(color, STALL_OPACITY);
    below[style + 1 + STALLED] = wordOf(stallColor.value);
  });
  return { above, below };
});

function translate(pixels: Uint8Array, table: Int32Array, line: Int32Array): void {
  for (let x = 0; x < pixels.length; x++) line[x] = table[pixels[x] ?? 0] ?? 0;
}

/** Columns from the bottom of `lines`, as high as each value is above `zero`. */
function raise(values: Uint8Array, zero: number, word: number, lines: Int32Array): void {
  const width = values.length;
  const scale = lines.length / width / (255 - zero);
  for (let x = 0; x < width; x++) {
    const value = values[x] ?? 0;
    const height = value && Math.max(Math.round((value - zero) * scale), 1);
    for (let at = lines.length - height * width + x; at < lines.length; at += width) lines[at] = word;
  }
}

export const isGraph = ({ kind }: Track): boolean => kind === 'counter' || kind === 'load';
const lineCount = (track: Track, band: Band): number => (isGraph(track) || track.kind === 'signal' ? band.height : 2);

function paint(track: Track, [first = new Uint8Array(), highs]: Uint8Array[], lines: Int32Array): void {
  const color = colors.value[track.style] ?? '#000000';
  if (highs) {
    raise(highs, 1, wordOf(color, SPREAD_OPACITY), lines);
    raise(first, 1, wordOf(color, COUNTER_OPACITY), lines);
  } else if (isGraph(track)) {
    raise(first, 0, wordOf(color), lines);
  } else if (track.kind === 'signal') {
    const presence = first.map((share) => share && 255);
    raise(presence, 0, wordOf(color, PRESENCE_OPACITY), lines);
    raise(first, 0, wordOf(color), lines);
  } else {
    translate(first, words.value.above, lines);
    translate(first, words.value.below, lines.subarray(first.length));
  }
}

const canvas = document.createElement('canvas');

/** `lines` has each row's first. */
export const atlas = computed(() => {
  const rows = shownRows.value.filter(({ row }) => row.layers.length > 0);
  const height = rows.reduce((sum, { track, band }) => sum + lineCount(track, band), 1);
  const image = new ImageData(frame.value?.width ?? 1, height);
  const lines = new Map<FrameRow, number>();
  let line = 0;
  for (const { track, band, row } of rows) {
    const count = lineCount(track, band);
    paint(track, row.layers, new Int32Array(image.data.buffer, 4 * line * image.width, count * image.width));
    lines.set(row, line);
    line += count;
  }
  if (canvas.width !== image.width) canvas.width = image.width;
  if (canvas.height < height) canvas.height = height;
  canvas.getContext('2d')?.putImageData(image, 0, 0);
  return { canvas, lines };
});
