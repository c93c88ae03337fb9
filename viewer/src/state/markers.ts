/** The times that the user has marked, their names, and the ways to change them and to move between them. */
import { batch, computed, signal } from '@preact/signals';
import { ask, problem } from '../protocol/client';
import type { Queries } from '../protocol/types';
import { spanOf } from './range';
import { jump, selected } from './selection';
import { panTo, range } from './view';

export const MAX_NAME_LENGTH = 80;

export const markers = signal<number[]>([]);
/** By time. */
export const markerNames = signal<ReadonlyMap<number, string>>(new Map());
/** The marker that the keyboard is at. */
export const heldMarker = signal<{ time: number; isNaming: boolean } | undefined>(undefined);

export const sortedMarkers = computed(() => [...new Set(markers.value)].sort((a, b) => a - b));

let toldOfFile = '';

async function changeMarkers(request: Queries['markers'][0]): Promise<void> {
  const reply = await ask('markers', request);
  if (!reply) return;
  batch(() => {
    markers.value = reply.markers;
    markerNames.value = new Map(reply.names);
    const held = heldMarker.value;
    if (held && !held.isNaming && !reply.markers.includes(held.time)) heldMarker.value = undefined;
  });
  if (reply.unreadable > 0 && toldOfFile !== reply.file) {
    toldOfFile = reply.file;
    problem.value = `${reply.unreadable} of the markers in ${reply.file} cannot be shown: "time" must be a number.`;
  }
}

export const loadMarkers = (): Promise<void> => changeMarkers({});
export const removeMarker = (time: number): Promise<void> => changeMarkers({ change: 'remove', time });
export const nameMarker = (time: number, name: string): Promise<void> => changeMarkers({ change: 'name', time, name });

export function forgetMarkers(): void {
  markers.value = [];
  markerNames.value = new Map();
  heldMarker.value = undefined;
}

function markerNear(time: number, reach: number): number | undefined {
  const near = markers.value.filter((marker) => Math.abs(marker - time) <= Math.max(reach, 0.5));
  return near.sort((a, b) => Math.abs(a - time) - Math.abs(b - time))[0];
}

/** Removes the marker that is nearest to `time` within `reach`, or adds one there. */
export function toggleMarker(time: number, reach: number): void {
  const nearest = markerNear(time, reach);
  void (nearest === undefined ? changeMarkers({ change: 'add', time: Math.round(time) }) : removeMarker(nearest));
}

/** Asks for the name of the marker that is nearest to `time` within `reach`, or of a new one there. */
export function startNaming(time: number, reach = 0): void {
  heldMarker.value = { time: markerNear(time, reach) ?? Math.round(time), isNaming: true };
}

const isInView = (time: number | undefined): time is number =>
  time !== undefined && time >= range.value.from && time <= range.value.to;
const middleOfView = (): number => range.value.from + spanOf(range.value) / 2;

/** At the selection, else in the middle of the view. */
export function startNamingHere(): void {
  const start = selected.value?.start;
  startNaming(isInView(start) ? start : middleOfView());
}

/** Past the last marker comes the first. */
export function stepMarker(backwards: boolean): void {
  const held = heldMarker.value?.time;
  const from = isInView(held) ? held : middleOfView();
  const times = backwards ? [...sortedMarkers.value].reverse() : sortedMarkers.value;
  const time = times.find((each) => (backwards ? each < from - 0.5 : each > from + 0.5)) ?? times[0];
  if (time === undefined) return;
  jump(() => {
    panTo(time - spanOf(range.value) / 2);
    heldMarker.value = { time, isNaming: false };
  });
}
