/** The pointer on the timeline. */
import { signal } from '@preact/signals';
import { clamp } from '../clamp';
import { ask, latestOnly } from '../protocol/client';
import { type Queries, type Slice, STATES, WAVES } from '../protocol/types';
import { activeTab } from '../state/panes';
import { spanOf } from '../state/range';
import { visibleRows } from '../state/rows';
import { select } from '../state/selection';
import { toggleMarker } from '../state/stored';
import { hasCode, tracks } from '../state/trace';
import { measurement, pan, panTo, range, scrollTop, timeAt, whole, width, zoom } from '../state/view';
import { drag } from './hooks';

const REACH_PIXELS = 3;
const WHEEL_NOTCH = 100;

export const hovered = signal<{ slice: Slice; x: number; y: number } | undefined>(undefined);

const reach = (): number => (REACH_PIXELS * spanOf(range.value)) / width.value;

function pointIn(element: EventTarget | null, event: MouseEvent): { x: number; y: number } {
  const box = (element as HTMLElement).getBoundingClientRect();
  return { x: event.clientX - box.left, y: event.clientY - box.top };
}

function hitRequest({ x, y }: { x: number; y: number }): Queries['hit'][0] | undefined {
  const down = y + scrollTop.value;
  const { track, bands = [] } = visibleRows.value.find((row) => down >= row.top && down < row.top + row.height) ?? {};
  const band = bands.filter(({ top }) => top <= down).pop() ?? bands[track?.kind === 'lane' ? 1 : 0];
  if (!track || !band) return undefined;
  const subRow = Math.max(Math.floor(((down - band.top) / band.height) * track.subRows), 0);
  return { track: track.id, level: band.level, time: timeAt(x), reach: reach(), subRow };
}

const scheduleHover = latestOnly();
let hoverCount = 0;

export function onLeave(): void {
  hoverCount++;
  hovered.value = undefined;
}

export function onMove(event: PointerEvent): void {
  const request = event.buttons ? undefined : hitRequest(pointIn(event.currentTarget, event));
  if (!request) return onLeave();
  const count = hoverCount;
  scheduleHover(async () => {
    const slice = (await ask('hit', { ...request, brief: true }))?.slice;
    if (count === hoverCount) hovered.value = slice && { slice, x: event.clientX, y: event.clientY };
  });
}

export function onWheel(event: WheelEvent): void {
  event.preventDefault();
  onLeave();
  // A mouse sends a notch at a time. A touchpad sends many small steps, which add up to notches.
  const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_NOTCH / 3;
  const [across, down] = [event.deltaX * pixels, event.deltaY * pixels];
  if (event.shiftKey) scrollTop.value = Math.max(scrollTop.value + across + down, 0);
  else if (Math.abs(across) > Math.abs(down)) pan(across / width.value);
  else
    zoom(
      (down < 0 ? 0.85 : 1.18) ** Math.min(Math.abs(down) / WHEEL_NOTCH, 1),
      pointIn(event.currentTarget, event).x / width.value,
    );
}

function measure(element: EventTarget | null, press: PointerEvent): void {
  const cycleAt = (event: MouseEvent): number =>
    Math.round(clamp(timeAt(pointIn(element, event).x), whole.value.from, whole.value.to));
  const anchor = cycleAt(press);
  measurement.value = undefined;
  drag((event) => {
    if (!measurement.value && Math.abs(event.clientX - press.clientX) < REACH_PIXELS) return;
    measurement.value = { from: Math.min(anchor, cycleAt(event)), to: Math.max(anchor, cycleAt(event)) };
  });
}

async function selectAt(point: { x: number; y: number }): Promise<void> {
  const request = hitRequest(point);
  if (!request) return;
  // A click on a wave's strip of states means the wave.
  const isStrip = request.level === STATES && tracks.value[request.track]?.kind === 'lane';
  const slice = (await ask('hit', isStrip ? { ...request, level: WAVES } : request))?.slice;
  if (slice) select(slice);
}

export function onPress(press: PointerEvent): void {
  const element = press.currentTarget;
  const point = pointIn(element, press);
  onLeave();
  if (press.button === 0 && press.altKey) return toggleMarker(timeAt(point.x), reach());
  if (press.button === 0 && (press.ctrlKey || press.metaKey)) return measure(element, press);
  const [from, top] = [range.value.from, scrollTop.value];
  let hasMoved = false;
  drag(
    (event) => {
      const [across, down] = [event.clientX - press.clientX, event.clientY - press.clientY];
      hasMoved ||= Math.hypot(across, down) > REACH_PIXELS;
      if (!hasMoved) return;
      panTo(from - (across / width.value) * spanOf(range.value));
      scrollTop.value = Math.max(top - down, 0);
    },
    () => {
      if (!hasMoved && press.button === 0) void selectAt(point);
    },
  );
}

export function onDoubleClick(event: MouseEvent): void {
  if (
    hasCode.value &&
    !event.altKey &&
    !event.ctrlKey &&
    !event.metaKey &&
    hitRequest(pointIn(event.currentTarget, event))
  )
    activeTab.value = 'Occurrences';
}
