/** The pointer on the timeline: on its plot, its ruler and its headings alike. */
import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { clamp } from '../../clamp';
import { ask, latestOnly } from '../../protocol/client';
import { type Queries, CAUSES, INSTRUCTIONS, type Slice, STATES, WAVES } from '../../protocol/types';
import { drawnLevel } from '../../state/coloring';
import { heldMarker, startNaming, toggleMarker } from '../../state/markers';
import { spanOf } from '../../state/range';
import { visibleRows } from '../../state/rows';
import { select, showOccurrences } from '../../state/selection';
import { hasCode, tracks } from '../../state/trace';
import { inTurn } from '../../state/turns';
import { measurement, pan, panTo, range, scrollTop, timeAt, whole, width, zoom } from '../../state/view';
import { drag } from '../parts/hooks';

const REACH_PIXELS = 3;
const WHEEL_NOTCH = 100;

export const hovered = signal<{ slice: Slice; x: number; y: number } | undefined>(undefined);

const reach = (): number => (REACH_PIXELS * spanOf(range.value)) / width.value;

interface Point {
  x: number;
  y: number;
}

/** From the plot's corner, so negative over the names and the ruler. */
function pointOf(event: MouseEvent): Point {
  const { left = 0, top = 0 } = document.querySelector('.plot')?.getBoundingClientRect() ?? {};
  return { x: event.clientX - left, y: event.clientY - top };
}

function hitRequest({ x, y }: Point): Queries['hit'][0] | undefined {
  const down = y + scrollTop.value;
  const { track, bands = [] } = visibleRows.value.find((row) => down >= row.top && down < row.top + row.height) ?? {};
  const band = bands.filter(({ top }) => top <= down).pop() ?? bands[track?.kind === 'lane' ? 1 : 0];
  if (!track || !band) return undefined;
  const subRow = Math.max(Math.floor(((down - band.top) / band.height) * track.subRows), 0);
  return { track: track.id, level: drawnLevel(track, band.level), time: timeAt(x), reach: reach(), subRow };
}

const scheduleHover = latestOnly();
let hoverCount = 0;

export function onLeave(): void {
  hoverCount++;
  hovered.value = undefined;
}

function onMove(event: PointerEvent): void {
  const request = event.buttons ? undefined : hitRequest(pointOf(event));
  if (!request) return onLeave();
  const count = hoverCount;
  scheduleHover(async () => {
    const slice = (await ask('hit', { ...request, brief: true }))?.slice;
    if (count === hoverCount) hovered.value = slice && { slice, x: event.clientX, y: event.clientY };
  });
}

function onWheel(event: WheelEvent): void {
  // Over the names, the wheel scrolls the tracks.
  if (pointOf(event).x < 0) return;
  event.preventDefault();
  onLeave();
  // A mouse sends a notch at a time. A touchpad sends many small steps, which add up to notches.
  const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_NOTCH / 3;
  const [across, down] = [event.deltaX * pixels, event.deltaY * pixels];
  if (event.shiftKey) scrollTop.value = Math.max(scrollTop.value + across + down, 0);
  else if (Math.abs(across) > Math.abs(down)) pan(across / width.value);
  else zoom((down < 0 ? 0.85 : 1.18) ** Math.min(Math.abs(down) / WHEEL_NOTCH, 1), pointOf(event).x / width.value);
}

function measure(press: PointerEvent): void {
  const cycleAt = (event: MouseEvent): number =>
    Math.round(clamp(timeAt(pointOf(event).x), whole.value.from, whole.value.to));
  const anchor = cycleAt(press);
  measurement.value = undefined;
  drag((event) => {
    if (!measurement.value && Math.abs(event.clientX - press.clientX) < REACH_PIXELS) return;
    measurement.value = { from: Math.min(anchor, cycleAt(event)), to: Math.max(anchor, cycleAt(event)) };
  });
}

/** The execution that a stretch of one cause is part of. */
async function instructionOf({ track, label, start }: Slice): Promise<Slice | undefined> {
  if (label === 0) return undefined;
  return (await ask('find', { label, track, level: INSTRUCTIONS, from: { start }, backwards: true }))?.slice;
}

async function sliceAt(request: Queries['hit'][0]): Promise<Slice | undefined> {
  const hit = async (level: number): Promise<Slice | undefined> => (await ask('hit', { ...request, level }))?.slice;
  if (tracks.value[request.track]?.kind !== 'lane') return hit(request.level);
  // A click on a wave's strip of states means the wave.
  if (request.level === STATES) return hit(WAVES);
  const slice = await hit(request.level);
  if (request.level !== CAUSES) return slice;
  return (slice && (await instructionOf(slice))) ?? hit(INSTRUCTIONS);
}

async function selectAt(point: Point): Promise<void> {
  const request = hitRequest(point);
  await inTurn(async () => {
    const slice = request && (await sliceAt(request));
    if (slice) select(slice);
  });
}

const hasModifier = (event: MouseEvent): boolean => event.altKey || event.ctrlKey || event.metaKey;

/** `onClick` runs for a press that turns out to be no other gesture. */
function onPress(press: PointerEvent, onClick?: (point: Point) => void): void {
  const point = pointOf(press);
  onLeave();
  if (!heldMarker.value?.isNaming) heldMarker.value = undefined;
  if (press.button === 0 && point.x >= 0 && hasModifier(press))
    return press.altKey ? toggleMarker(timeAt(point.x), reach()) : measure(press);
  const [from, top] = [range.value.from, scrollTop.value];
  let hasMoved = false;
  drag(
    (event) => {
      const [across, down] = [event.clientX - press.clientX, event.clientY - press.clientY];
      hasMoved ||= Math.hypot(across, down) > REACH_PIXELS;
      if (!hasMoved) return;
      panTo(from - (across / width.value) * spanOf(range.value));
      if (point.y >= 0) scrollTop.value = Math.max(top - down, 0);
    },
    ({ type }) => {
      if (!hasMoved && press.button === 0 && type === 'pointerup') onClick?.(point);
    },
  );
}

const commonGestures = { onWheel, onContextMenu: (event: Event) => event.preventDefault() };

export const plotGestures = {
  ...commonGestures,
  onPointerDown: (press: PointerEvent) => onPress(press, (point) => void selectAt(point)),
  onPointerMove: onMove,
  onPointerLeave: onLeave,
  onDblClick(event: MouseEvent): void {
    if (hasCode.value && !hasModifier(event) && hitRequest(pointOf(event))) showOccurrences();
  },
};

export const rulerGestures = {
  ...commonGestures,
  onPointerDown: (press: PointerEvent) => onPress(press),
  onDblClick(event: MouseEvent): void {
    // A marker's triangle is wider than its line.
    if (!hasModifier(event)) startNaming(timeAt(pointOf(event).x), 2 * reach());
  },
};

export const headingGestures = (toggle: (event: MouseEvent) => void): JSX.DOMAttributes<HTMLButtonElement> => ({
  ...commonGestures,
  onPointerDown: (press) => onPress(press, () => toggle(press)),
  // The browser also ends a drag with a click. Only a click from the keyboard has no press before it.
  onClick: (click) => click.detail === 0 && toggle(click),
});
