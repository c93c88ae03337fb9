/** The rows that came as pixels, as one image to stretch. Slices take three lines: body, top edge and bottom edge.
 * A counter, load or signal takes as many as its band is high. */
import { computed } from '@preact/signals';
import { type FrameRow, STALLED } from '../protocol/frame';
import type { Track } from '../protocol/types';
import { frame, shownRows } from '../state/frames';
import { colors, paints, stalledPaints } from '../state/palette';
import type { Band } from '../state/rows';
import { rgbOf } from './colors';
import { LEAST_EDGED_HEIGHT, type Paint } from './paints';

/** Between a counter's least and greatest value in a pixel. */
export const SPREAD_OPACITY = 0x66;
export const COUNTER_OPACITY = 0xa3;
/** Over the whole height wherever a signal holds at all, so that a rare event still shows. */
export const PRESENCE_OPACITY = 0x38;

function wordOf(color: string, opacity = 255): number {
  const [red, green, blue] = rgbOf(color);
  return (opacity << 24) | (blue << 16) | (green << 8) | red;
}

function wordsOf(part: keyof Paint): Int32Array {
  const table = new Int32Array(256);
  const enter = (pixel: number, color?: string): number => (table[pixel] = color ? wordOf(color) : 0);
  paints.value.forEach((paint, style) => enter(style + 1, paint[part]));
  stalledPaints.value.forEach((paint, style) => enter(style + 1 + STALLED, paint[part]));
  return table;
}

/** For each of the three lines, by a frame's pixel. */
const words = computed(() => (['body', 'top', 'bottom'] as const).map(wordsOf));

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
const lineCount = (track: Track, band: Band): number =>
  isGraph(track) || track.kind === 'signal' ? band.height : band.height < LEAST_EDGED_HEIGHT ? 1 : 3;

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
    const tables = words.value.slice(0, lines.length / first.length);
    tables.forEach((table, line) => translate(first, table, lines.subarray(line * first.length)));
  }
}

const canvas = document.createElement('canvas');
let buffer = new Uint8ClampedArray();

/** All share one buffer, since a new one for each frame would keep the garbage collector busy. */
function blankImage(width: number, height: number): ImageData {
  const size = 4 * width * height;
  if (buffer.length < size) buffer = new Uint8ClampedArray(size);
  return new ImageData(buffer.subarray(0, size).fill(0), width, height);
}

/** `lines` has each row's first. */
export const atlas = computed(() => {
  const rows = shownRows.value.filter(({ row }) => row.layers.length > 0);
  const height = rows.reduce((sum, { track, band }) => sum + lineCount(track, band), 1);
  const image = blankImage(frame.value?.width ?? 1, height);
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
