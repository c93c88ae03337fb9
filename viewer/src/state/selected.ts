/** What is selected. selection.ts has the ways to change it. */
import { signal } from '@preact/signals';
import type { Slice, SliceId } from '../protocol/types';
import { onNewView } from './trace';

export const selected = signal<Slice | undefined>(undefined);
/** The label of the selected slice, or of a row of the listing that has no execution to select. */
export const selectedLabel = signal<number | undefined>(undefined);
/** Rises when the listing should scroll to that label. */
export const revealCount = signal(0);
/** Rises when the user moves the selection, but not when a saved view is restored, whose panes stay as they were. */
export const moveCount = signal(0);
/** The lane that the occurrences are limited to. */
export const laneFilter = signal<number | undefined>(undefined);

onNewView(() => (selected.value = selectedLabel.value = laneFilter.value = undefined));

export const isSameSlice = (a: SliceId, b: SliceId | undefined): boolean =>
  a.track === b?.track && a.level === b.level && a.index === b.index;
