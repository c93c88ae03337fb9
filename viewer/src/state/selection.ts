/** What is selected, the ways to move the selection, and the history of those moves. */
import { batch, computed, signal } from '@preact/signals';
import { ask } from '../protocol/client';
import type { Queries, Slice, SliceId } from '../protocol/types';
import { activeTab } from './panes';
import { type Range, spanOf } from './range';
import { revealTrack } from './rows';
import { onNewView } from './trace';
import { bringIntoView, chosenRange, fit, measurement, range } from './view';

const MAX_HISTORY = 200;

export const selected = signal<Slice | undefined>(undefined);
/** The label of the selected slice, or of a row of the listing that never ran. */
export const selectedLabel = signal<number | undefined>(undefined);
/** Rises when the listing should scroll to that label. */
export const revealCount = signal(0);
/** The lane that the occurrences are limited to. */
export const laneFilter = signal<number | undefined>(undefined);

interface Visit {
  range: Range | undefined;
  slice: Slice | undefined;
  label: number | undefined;
}

const past = signal<Visit[]>([]);
const future = signal<Visit[]>([]);
export const canGoBack = computed(() => past.value.length > 0);
export const canGoForward = computed(() => future.value.length > 0);

onNewView(() => {
  selected.value = selectedLabel.value = laneFilter.value = undefined;
  past.value = future.value = [];
});

const here = (): Visit => ({ range: chosenRange.value, slice: selected.value, label: selectedLabel.value });

/** Makes a move that "back" undoes. */
export function jump(move: () => void): void {
  batch(() => {
    past.value = [...past.value.slice(-MAX_HISTORY), here()];
    future.value = [];
    move();
  });
}

export function travel(backwards: boolean): void {
  const [from, to] = backwards ? [past, future] : [future, past];
  const visit = from.value[from.value.length - 1];
  if (!visit) return;
  batch(() => {
    from.value = from.value.slice(0, -1);
    to.value = [...to.value, here()];
    chosenRange.value = visit.range;
    selected.value = visit.slice;
    selectedLabel.value = visit.label;
    revealCount.value++;
    if (visit.slice) revealTrack(visit.slice.track);
  });
}

export interface Showing {
  /** "hidden" pans only if the slice is out of view. */
  pans?: 'always' | 'hidden';
  /** The user is working in the listing, which then stays where it is. */
  fromListing?: boolean;
}

export function select(slice: Slice, { pans, fromListing }: Showing = {}): void {
  jump(() => {
    selected.value = slice;
    selectedLabel.value = slice.label;
    if (!fromListing) revealCount.value++;
    if (!pans) return;
    if (pans === 'always' || slice.start < range.value.from || slice.start > range.value.to) bringIntoView(slice.start);
    revealTrack(slice.track);
  });
}

export async function selectById({ track, level, index }: SliceId, showing?: Showing): Promise<void> {
  const slice = (await ask('slice', { track, level, index }))?.slice;
  if (slice) select(slice, showing);
}

/** Gives whether there was one. */
export async function selectFound(
  request: Queries['find'][0],
  showing: Showing = { pans: 'hidden' },
): Promise<boolean> {
  const slice = (await ask('find', request))?.slice;
  if (slice) select(slice, showing);
  return slice !== undefined;
}

/** Selects an instruction's first execution, or only its row if it never ran. */
export async function selectLabel(label: number, fromListing: boolean): Promise<void> {
  if (await selectFound({ label }, { pans: 'always', fromListing })) return;
  jump(() => {
    selected.value = undefined;
    selectedLabel.value = label;
    if (!fromListing) revealCount.value++;
  });
}

/** Selects nothing. "Back" brings the selection back. */
export function clearSelection(): void {
  if (selected.value === undefined && selectedLabel.value === undefined) return;
  jump(() => (selected.value = selectedLabel.value = undefined));
}

/** Opens the list of all executions of the selected instruction. */
export function showOccurrences(): void {
  batch(() => {
    laneFilter.value = undefined;
    activeTab.value = 'Occurrences';
  });
}

/** Where a search starts: at the selection, else at the edge of the view. */
export function searchStart(backwards: boolean): Queries['find'][0]['from'] {
  const slice = selected.value;
  if (slice) return { start: slice.start, track: slice.track, level: slice.level, index: slice.index };
  return { start: backwards ? range.value.to : range.value.from - 1 };
}

export function stepOccurrence(backwards: boolean): void {
  const label = selectedLabel.value;
  if (label !== undefined)
    void selectFound({ label, track: laneFilter.value, from: searchStart(backwards), backwards });
}

export function stepAlongTrack(backwards: boolean): void {
  const slice = selected.value;
  if (slice && (slice.index > 0 || !backwards))
    void selectById({ ...slice, index: slice.index + (backwards ? -1 : 1) }, { pans: 'hidden' });
}

/** The measured range if there is one; else the selected slice, with what it waited for. */
export function fitSelection(): void {
  const slice = selected.value;
  const band = measurement.value;
  if (band && spanOf(band) > 0) jump(() => fit(band));
  else if (slice)
    jump(() => {
      const from = Math.min(slice.start, ...(slice.waitsFor ?? []).map((link) => link.start));
      fit({ from, to: slice.start + slice.duration });
      revealTrack(slice.track);
    });
}

export function showWhole(): void {
  jump(() => (chosenRange.value = undefined));
}
