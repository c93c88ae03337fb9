/** The moves that "back" and "forward" undo and redo. */
import { batch, computed, type Signal, signal } from '@preact/signals';
import { activeTab } from './panes';
import { folds, revealTrack, trackFilter } from './rows';
import { keptWave, scopeKind, scopeWave } from './scope';
import { laneFilter, moveCount, revealCount, selected, selectedLabel } from './selected';
import { onNewView } from './trace';
import { chosenRange, measurement, scrollTop } from './view';

const MAX_HISTORY = 200;

/** The values to go back to. */
type Visit = Map<Signal<unknown>, unknown>;

/** Where the user is. */
const alwaysRestored: Signal<unknown>[] = [chosenRange, selected, selectedLabel, keptWave];
/** Going back leaves these alone unless the jump changed them, so it keeps what the user has set up since. */
const restoredIfChanged: Signal<unknown>[] = [
  measurement,
  scopeKind,
  laneFilter,
  activeTab,
  scrollTop,
  folds,
  trackFilter,
];

const past = signal<Visit[]>([]);
const future = signal<Visit[]>([]);
export const canGoBack = computed(() => past.value.length > 0);
export const canGoForward = computed(() => future.value.length > 0);

onNewView(() => (past.value = future.value = []));

/** From now on, "back" undoes what a jump does to these. */
export function keepInHistory(...states: Signal<unknown>[]): void {
  restoredIfChanged.push(...states);
}

const valuesOf = (states: Signal<unknown>[]): Visit => new Map(states.map((state) => [state, state.peek()]));
const hasChanged = (state: Signal<unknown>, visit: Visit): boolean => state.peek() !== visit.get(state);
const hasSelectionMoved = (since: Visit): boolean => hasChanged(selected, since) || hasChanged(selectedLabel, since);

/** The list of occurrences would hide what was just selected. */
function dropStaleFilter(): void {
  if (laneFilter.peek() !== selected.peek()?.track) laneFilter.value = undefined;
}

let isJumping = false;

/** Makes a move that "back" undoes. A jump within a jump is part of it. */
export function jump(move: () => void): void {
  if (isJumping) return move();
  const before = valuesOf([...alwaysRestored, ...restoredIfChanged]);
  batch(() => {
    keptWave.value = scopeWave.peek();
    isJumping = true;
    try {
      move();
    } finally {
      isJumping = false;
    }
    if (hasSelectionMoved(before)) {
      moveCount.value++;
      dropStaleFilter();
    }
    for (const state of restoredIfChanged) if (!hasChanged(state, before)) before.delete(state);
    past.value = [...past.peek().slice(-MAX_HISTORY), before];
    future.value = [];
  });
}

export function revisit(backwards: boolean): void {
  const [from, to] = backwards ? [past, future] : [future, past];
  const visit = from.value[from.value.length - 1];
  if (!visit) return;
  const here = valuesOf([...visit.keys()]);
  batch(() => {
    from.value = from.value.slice(0, -1);
    to.value = [...to.value, here];
    for (const [state, value] of visit) state.value = value;
    revealCount.value++;
    if (!hasSelectionMoved(here)) return;
    moveCount.value++;
    if (!visit.has(laneFilter)) dropStaleFilter();
    if (selected.value && !visit.has(scrollTop)) revealTrack(selected.value.track);
  });
}
