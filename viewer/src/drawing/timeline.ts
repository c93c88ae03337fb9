/** The plot: the grid, the tracks, and all that lies over them. */
import { clamp } from '../clamp';
import type { Place } from '../protocol/types';
import { frame } from '../state/frames';
import { markers } from '../state/markers';
import { bandOf, rowsByTrack } from '../state/rows';
import { selected } from '../state/selection';
import { height, measurement, scrollTop, width, xAt } from '../state/view';
import { fillSharp, ink, prepare, snap } from './canvas';
import { drawRowPlace } from './rowPlace';
import { ticks } from './ruler';
import { drawTracks } from './tracks';

type Context = CanvasRenderingContext2D;

/** Far outside the canvas, coordinates lose their precision. */
const near = (time: number): number => clamp(xAt(time), -4000, width.value + 4000);

function boxOf(place: Place): { left: number; right: number; top: number; bottom: number } | undefined {
  const band = bandOf(place.track, place.level);
  const left = near(place.start);
  return (
    band && {
      left,
      right: Math.max(near(place.start + place.duration), left + 1),
      top: band.top,
      bottom: band.top + band.height,
    }
  );
}

function outline(context: Context, place: Place, color: string): void {
  const box = boxOf(place);
  if (!box) return;
  for (const [stroke, lineWidth] of [
    [ink.value.page, 4],
    [color, 2],
  ] as const) {
    context.strokeStyle = stroke;
    context.lineWidth = lineWidth;
    context.strokeRect(
      snap(box.left) - 1,
      snap(box.top) - 1,
      snap(box.right - box.left) + 2,
      snap(box.bottom - box.top) + 2,
    );
  }
}

function arrow(context: Context, fromX: number, fromY: number, toX: number, toY: number): void {
  const bend = clamp(Math.abs(toX - fromX) / 2, 12, 60);
  context.stroke(new Path2D(`M${fromX},${fromY}C${fromX + bend},${fromY} ${toX - bend},${toY} ${toX - 4},${toY}`));
  context.fill(new Path2D(`M${toX},${toY}l-6,-3v6z`));
}

function drawFlows(context: Context): void {
  const middleOf = (track: number): number | undefined => {
    const row = rowsByTrack.value.get(track);
    return row && row.top + Math.min(row.height / 2, 10);
  };
  context.strokeStyle = context.fillStyle = ink.value.text;
  context.lineWidth = 1;
  context.globalAlpha = 0.55;
  for (const [fromTrack, fromTime, toTrack, toTime] of frame.value?.flows ?? []) {
    const [fromY, toY] = [middleOf(fromTrack), middleOf(toTrack)];
    if (fromY !== undefined && toY !== undefined) arrow(context, near(fromTime), fromY, near(toTime), toY);
  }
  context.globalAlpha = 1;
}

function drawSelection(context: Context): void {
  const slice = selected.value;
  if (!slice) return;
  for (const link of slice.waitsFor ?? []) outline(context, link, ink.value.alert);
  outline(context, slice, ink.value.text);
}

function drawLines(context: Context, times: number[], color: string, lineWidth: number): void {
  context.fillStyle = color;
  for (const x of times.map(near)) fillSharp(context, x, 0, x + lineWidth, height.value);
}

function drawMeasurement(context: Context): void {
  const band = measurement.value;
  if (!band) return;
  drawLines(context, [band.from, band.to], ink.value.accent, 1);
  context.globalAlpha = 0.18;
  fillSharp(context, near(band.from), 0, near(band.to), height.value);
  context.globalAlpha = 1;
}

export function drawTimeline(canvas: HTMLCanvasElement): void {
  const context = prepare(canvas, width.value, height.value);
  if (!context) return;
  drawLines(context, ticks().times, ink.value.grid, 0);
  context.save();
  context.translate(0, -snap(scrollTop.value));
  drawTracks(context);
  drawFlows(context);
  drawSelection(context);
  context.restore();
  drawRowPlace(context);
  drawMeasurement(context);
  drawLines(context, markers.value, ink.value.alert, 1);
}
