/** The row of a table that the user has picked. Details shows it until the selection moves on. */
import { effect, signal } from '@preact/signals';
import { ask } from '../protocol/client';
import type { RowDetails, RowPlace, Slice } from '../protocol/types';
import { showsSide, sidePane } from './panes';
import { spanOf } from './range';
import { revealTrack } from './rows';
import { isSameSlice } from './selected';
import { jump, keepInHistory, selected, selectedLabel } from './selection';
import { onNewView, status } from './trace';
import { inTurn } from './turns';
import { bringIntoView, fit, range, width } from './view';

/** A place that is narrower is zoomed in on. */
const LEAST_PIXELS = 8;

export interface PickedRow extends RowDetails {
  /** The title of its table. */
  table: string;
  id: number;
}

export const pickedRow = signal<PickedRow | undefined>(undefined);

async function fetchRow(title: string, id: number): Promise<PickedRow | undefined> {
  const table = status.value?.tables.findIndex((each) => each.title === title) ?? -1;
  const details = table < 0 ? undefined : (await ask('tableRow', { table, row: id }))?.row;
  return details && { ...details, table: title, id };
}

function showPlace({ track, start, duration }: RowPlace): void {
  const pixels = (duration / spanOf(range.value)) * width.value;
  const isHardToSee = duration > 0 && (pixels < LEAST_PIXELS || pixels > width.value);
  if (isHardToSee) fit({ from: start - 4 * duration, to: start + 5 * duration });
  else if (start < range.value.from || start + duration > range.value.to) bringIntoView(start);
  if (track !== undefined) revealTrack(track);
}

function showRow(row: PickedRow, slice: Slice | undefined): void {
  jump(() => {
    pickedRow.value = row;
    selected.value = slice;
    selectedLabel.value = slice?.label;
    if (row.place) showPlace(row.place);
    else if (row.track !== undefined) revealTrack(row.track);
  });
  sidePane.value = 'details';
  // Unless the timeline can answer, a closed pane would make the click look dead.
  if (!slice || row.links.length > 0) showsSide.value = true;
}

/** `findId` may have to ask for a row that has not come yet. */
export function pickRow(title: string, findId: () => Promise<number | undefined>): void {
  void inTurn(async () => {
    const id = await findId();
    const row = id === undefined ? undefined : await fetchRow(title, id);
    const slice = row?.sliceId && (await ask('slice', row.sliceId))?.slice;
    if (row) showRow(row, slice);
  });
}

/** For a saved view, whose selection and range come back by themselves. */
export function restorePickedRow(title: string, id: number): void {
  void inTurn(async () => (pickedRow.value = await fetchRow(title, id)));
}

/** Clears its slice too. "Back" brings both back. */
export function dropPickedRow(): void {
  void inTurn(() => jump(() => (pickedRow.value = selected.value = selectedLabel.value = undefined)));
}

export function followPickedRow(): void {
  keepInHistory(pickedRow);
  onNewView(() => (pickedRow.value = undefined));
  effect(() => {
    const [row, slice] = [pickedRow.value, selected.value];
    const isCurrent = row?.sliceId ? isSameSlice(row.sliceId, slice) : slice === undefined;
    if (row && !isCurrent) pickedRow.value = undefined;
  });
}
