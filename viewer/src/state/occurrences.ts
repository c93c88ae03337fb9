/** How the user is looking at the list of an instruction's executions. */
import { batch, computed, signal } from '@preact/signals';
import { ask } from '../protocol/client';
import type { OccurrenceColumn, OccurrenceList } from '../protocol/types';
import { selectedRow } from './code';
import { moveCount } from './selected';
import { fetchAndSelect, listedBounds } from './selection';
import { loaded, onNewView } from './trace';
import { inTurn } from './turns';

export interface OccurrenceOrder {
  sort?: OccurrenceColumn;
  descending: boolean;
}

export const occurrenceOrder = signal<OccurrenceOrder>({ descending: false });
export const occurrenceScroll = signal(0);

// By way of text, so that selecting another row of the list is no change.
export const occurrenceListKey = computed(() => {
  const [row, bounds] = [selectedRow.value, listedBounds.value];
  // Each piece that is loaded would start the sorting anew.
  const order = loaded.value === undefined ? {} : occurrenceOrder.value;
  return row && bounds ? JSON.stringify({ label: row.label, ...bounds, ...order }) : '';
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

/** Who sorts wants to see what comes first. The list follows the selection again when that moves. */
export function sortOccurrences(order: OccurrenceOrder): void {
  batch(() => {
    occurrenceOrder.value = order;
    occurrenceScroll.value = 0;
    scrolledFor.value = { key: occurrenceListKey.value, moves: moveCount.value };
  });
}

/** By its place in the list, since a key can get there before the row has been fetched. */
export function selectOccurrence(list: OccurrenceList, offset: number): void {
  void inTurn(async () => {
    const row = (await ask('occurrences', { ...list, offset, count: 1 }))?.rows[0];
    if (row) await fetchAndSelect(row, { pans: 'always' });
  });
}
