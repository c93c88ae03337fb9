/** How the user is looking at the list of an instruction's executions. */
import { computed, signal } from '@preact/signals';
import { ask } from '../protocol/client';
import type { OccurrenceColumn, OccurrenceList } from '../protocol/types';
import { selectedRow } from './code';
import { moveCount } from './selected';
import { fetchAndSelect, listedBounds } from './selection';
import { onNewView } from './trace';
import { inTurn } from './turns';

export const occurrenceOrder = signal<{ sort?: OccurrenceColumn; descending: boolean }>({ descending: false });
export const occurrenceScroll = signal(0);

// By way of text, so that selecting another row of the list is no change.
export const occurrenceListKey = computed(() => {
  const [row, bounds] = [selectedRow.value, listedBounds.value];
  return row && bounds ? JSON.stringify({ label: row.label, ...bounds, ...occurrenceOrder.value }) : '';
});
/** Undefined without a selected instruction, or while the scope has no range or wave. */
export const occurrenceList = computed(() =>
  occurrenceListKey.value ? (JSON.parse(occurrenceListKey.value) as OccurrenceList) : undefined,
);

/**
 * The list and the selection that the scroll position is for. While they stay, so does the position, also across tabs.
 * A position from a saved view has no `key` until its list has come.
 */
export const scrolledFor = signal<{ key?: string; moves?: number }>({});
export const isScrollCurrent = computed(() => {
  const { key = occurrenceListKey.value, moves } = scrolledFor.value;
  return key === occurrenceListKey.value && moves === moveCount.value;
});

onNewView(() => (scrolledFor.value = {}));

/** By its place in the list, since a key can get there before the row has been fetched. */
export function selectOccurrence(list: OccurrenceList, offset: number): void {
  void inTurn(async () => {
    const row = (await ask('occurrences', { ...list, offset, count: 1 }))?.rows[0];
    if (row) await fetchAndSelect(row, { pans: 'always' });
  });
}
