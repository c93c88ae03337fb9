/** A sampled profile: its threads, the part of it that the user has chosen, and the function that is picked. */
import { batch, computed, effect, signal } from '@preact/signals';
import { formatDuration, formatNumber } from '../format';
import type { CallNode } from '../profile/tree';
import { ask } from '../protocol/client';
import type { Profile, ProfileScope } from '../protocol/types';
import { showsSide, sidePane } from './panes';
import { spanOf } from './range';
import { moveCount, selected } from './selected';
import { onNewView, status } from './trace';
import { measurement } from './view';

export const profile = signal<Profile | undefined>(undefined);

/** Places in the profile's list of threads. None stands for all. */
export const chosenThreads = signal<number[]>([]);
export const onlyRunning = signal(false);
export const isBottomUp = signal(false);
/** One that comes from a location has no name. */
export const pickedFunction = signal<{ key: number; name?: string } | undefined>(undefined);

export const measuredRange = computed(() =>
  measurement.value && spanOf(measurement.value) > 0 ? measurement.value : undefined,
);

export const profileScope = computed<ProfileScope>(() => ({
  ...measuredRange.value,
  threads: chosenThreads.value,
  onlyRunning: onlyRunning.value && (profile.value?.hasWaiting ?? false),
}));

export function formatWeight(weight: number): string {
  const unit = profile.value?.unit;
  if (unit === 'ns') return formatDuration(weight, unit);
  return `${formatNumber(weight)} ${unit === 'samples' && weight === 1 ? 'sample' : unit}`;
}

/** Shows the node's source, if it stands for a function. */
export function pickFunction({ key, name, image }: CallNode): void {
  if (image === undefined) return;
  batch(() => {
    pickedFunction.value = { key, name };
    sidePane.value = 'source';
  });
}

/** Opens the side pane too, which a mere move through the tree must not do once the user has closed it. */
export function showFunction(node: CallNode): void {
  pickFunction(node);
  if (node.image !== undefined) showsSide.value = true;
}

export function followProfile(): void {
  onNewView(() => {
    profile.value = pickedFunction.value = undefined;
    chosenThreads.value = [];
    sidePane.value = 'details';
  });
  const profiledView = computed(() => (status.value?.hasProfile ? status.value.generation : undefined));
  effect(() => {
    if (profiledView.value === undefined) return;
    void ask('profileThreads', {}).then((reply) => reply && (profile.value = reply));
  });
  moveCount.subscribe(() => selected.peek() && (sidePane.value = 'details'));
}
