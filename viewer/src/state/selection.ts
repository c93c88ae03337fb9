/** The ways to move the selection. Those that a key starts take turns, so that each starts where the last one ended. */
import { batch, computed, signal } from '@preact/signals';
import { ask } from '../protocol/client';
import { INSTRUCTIONS, type Position, type Scope, type Slice, type SliceId } from '../protocol/types';
import { scopedRuns, selectedRow, tintedLine } from './code';
import { jump, revisit } from './history';
import { activeTab } from './panes';
import { spanOf } from './range';
import { revealTrack } from './rows';
import { scope } from './scope';
import { laneFilter, moveCount, revealCount, selected, selectedLabel } from './selected';
import { tracks } from './trace';
import { inTurn } from './turns';
import { bringIntoView, chosenRange, fit, measurement, range } from './view';

export { canGoBack, canGoForward, jump, keepInHistory } from './history';
export { laneFilter, revealCount, selected, selectedLabel } from './selected';

/** The executions that are listed and stepped through: those of the scope, on the chosen lane. */
export const listedBounds = computed((): Scope | undefined => {
  const { bounds } = scope.value;
  return bounds && { track: laneFilter.value, ...bounds };
});

const lastMiss = signal<{ backwards: boolean; moves: number; bounds: Scope | undefined } | undefined>(undefined);
/** Set when a step found no further execution, until the selection or the scope changes. */
export const missedStep = computed(() => {
  const miss = lastMiss.value;
  return miss?.moves === moveCount.value && miss.bounds === listedBounds.value ? miss : undefined;
});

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

/** For a move that has its turn. */
export async function fetchAndSelect({ track, level, index }: SliceId, showing?: Showing): Promise<void> {
  const slice = (await ask('slice', { track, level, index }))?.slice;
  if (slice) select(slice, showing);
}

export function selectById(id: SliceId, showing?: Showing): Promise<void> {
  return inTurn(() => fetchAndSelect(id, showing));
}

/** Where a search starts: at the selection, else at the edge of the view. */
export function searchStart(backwards: boolean): Partial<SliceId> & { start: number } {
  const slice = selected.value;
  if (slice) return { start: slice.start, track: slice.track, level: slice.level, index: slice.index };
  return { start: backwards ? range.value.to : range.value.from - 1 };
}

export function positionOf({ start, track, level, index }: Partial<SliceId> & { start: number }): Position {
  return { atStart: start, atTrack: track, atLevel: level, atIndex: index };
}

/** For a move that has its turn. Without a wave yet, it picks one. */
export async function selectFirstExecution(label: number, fromListing: boolean): Promise<void> {
  const reply = await ask('nextOccurrence', { ...scope.value.bounds, label });
  if (!reply) return;
  if (reply.place) return fetchAndSelect(reply.place, { pans: 'always', fromListing });
  jump(() => {
    selected.value = undefined;
    selectedLabel.value = label;
    if (!fromListing) revealCount.value++;
  });
}

/** Selects an instruction's first execution within the scope, or only its row if it has none there. */
export function selectLabel(label: number, fromListing: boolean): Promise<void> {
  return inTurn(() => selectFirstExecution(label, fromListing));
}

/** Selects nothing. "Back" brings the selection back. */
export function clearSelection(): void {
  void inTurn(() => {
    tintedLine.value = undefined;
    if (selected.value === undefined && selectedLabel.value === undefined) return;
    jump(() => (selected.value = selectedLabel.value = undefined));
  });
}

/** Opens the list of the selected instruction's executions, on all lanes. */
export function showOccurrences(): void {
  batch(() => {
    laneFilter.value = undefined;
    activeTab.value = 'Occurrences';
  });
}

export function isInstruction(slice: Slice): boolean {
  return tracks.value[slice.track]?.kind === 'lane' && slice.level === INSTRUCTIONS;
}

async function stepExecution(label: number, backwards: boolean): Promise<void> {
  const bounds = listedBounds.value;
  const reply = await ask('nextOccurrence', { ...bounds, label, ...positionOf(searchStart(backwards)), backwards });
  if (reply?.place) await fetchAndSelect(reply.place, { pans: 'hidden' });
  else if (reply) lastMiss.value = { backwards, moves: moveCount.value, bounds };
}

async function stepSlice(label: number, backwards: boolean): Promise<void> {
  const slice = (await ask('find', { label, from: searchStart(backwards), backwards }))?.slice;
  if (slice) select(slice, { pans: 'hidden' });
}

/** An instruction's executions are those that the Occurrences tab lists. One without records leads to its witness. */
export function stepOccurrence(backwards: boolean): void {
  void inTurn(async () => {
    const [slice, row, label] = [selected.value, selectedRow.value, selectedLabel.value];
    if (label === undefined) return;
    const run = row && slice?.label !== label ? scopedRuns.value[row.index] : undefined;
    if (run?.kind === 'unrecorded') await stepExecution(run.witness.label, backwards);
    else if (row || (slice && isInstruction(slice))) await stepExecution(label, backwards);
    else await stepSlice(label, backwards);
  });
}

export function stepAlongTrack(backwards: boolean): void {
  void inTurn(async () => {
    const slice = selected.value;
    if (slice && (slice.index > 0 || !backwards))
      await fetchAndSelect({ ...slice, index: slice.index + (backwards ? -1 : 1) }, { pans: 'hidden' });
  });
}

export function travel(backwards: boolean): void {
  void inTurn(() => revisit(backwards));
}

/** The measured range if there is one; else the selected slice, with what it waited for. */
export function fitSelection(): void {
  void inTurn(() => {
    const slice = selected.value;
    const band = measurement.value;
    if (band && spanOf(band) > 0) jump(() => fit(band));
    else if (slice)
      jump(() => {
        const from = Math.min(slice.start, ...(slice.waitsFor ?? []).map((link) => link.start));
        fit({ from, to: slice.start + slice.duration });
        revealTrack(slice.track);
      });
  });
}

export function showWhole(): void {
  void inTurn(() => jump(() => (chosenRange.value = undefined)));
}
