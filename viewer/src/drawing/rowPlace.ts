/** Marks where the picked row of a table is, if it has no slice whose outline could do so. */
import { clamp } from '../clamp';
import { pickedRow } from '../state/pickedRow';
import { rowsByTrack } from '../state/rows';
import { height, scrollTop, width, xAt } from '../state/view';
import { ink, snap } from './canvas';

const DASHES = [4, 3];

/** A dashed line through all tracks at its start, and a box around its time on its own track. */
export function drawRowPlace(context: CanvasRenderingContext2D): void {
  const place = pickedRow.value?.sliceId ? undefined : pickedRow.value?.place;
  if (!place) return;
  const edgeAt = (time: number): number => snap(clamp(xAt(time), -10, width.value + 10));
  const [left, right] = [edgeAt(place.start), edgeAt(place.start + place.duration)];
  const row = place.track === undefined ? undefined : rowsByTrack.value.get(place.track);
  context.save();
  context.strokeStyle = ink.value.text;
  context.lineWidth = 1;
  if (row) context.strokeRect(left - 1.5, snap(row.top - scrollTop.value) + 0.5, right - left + 4, row.height);
  context.setLineDash(DASHES);
  context.stroke(new Path2D(`M${left + 0.5},0V${height.value}`));
  context.restore();
}
