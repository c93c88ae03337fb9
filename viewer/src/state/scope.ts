/** The part of the trace that costs add up, and within which executions are selected and listed. */
import { batch, computed, signal } from '@preact/signals';
import { formatNumber } from '../format';
import type { Scope } from '../protocol/types';
import { lanes, type Wave, waveName } from './lanes';
import { selected } from './selected';
import { onNewView, status } from './trace';
import { measurement } from './view';

export type ScopeKind = 'all' | 'range' | 'wave';

export interface NamedScope {
  kind: ScopeKind;
  /** Undefined while there is no range or wave for it. It then holds nothing, and never the whole trace. */
  bounds: Scope | undefined;
  /** Which range or wave it is. */
  name: string;
}

/** A loading that was cancelled, or that failed, also leaves only a part. */
export const coverage = computed(() => {
  const { state, coverage = 'whole' } = status.value ?? {};
  return state === 'cancelled' || state === 'failed' ? 'part' : coverage;
});

/** For all that is loaded. */
export const wholeName = computed(() => (coverage.value === 'part' ? 'loaded part' : 'whole trace'));

export const scopeKind = signal<ScopeKind>('all');
/** The scope's wave while the selection is in none, as when a row is selected that this wave never ran. */
export const keptWave = signal<Wave | undefined>(undefined);

onNewView(() => (keptWave.value = undefined));

/** A listing that came with totals has no records to take a part of. */
export const hasRecords = computed(() => lanes.value.length > 0);

export const scopeWave = computed((): Wave | undefined => {
  if (scopeKind.value !== 'wave') return undefined;
  const slice = selected.value;
  return slice?.wave === undefined ? keptWave.value : { track: slice.track, wave: slice.wave };
});

export function chooseScope(kind: ScopeKind): void {
  batch(() => {
    scopeKind.value = kind;
    keptWave.value = undefined;
  });
}

function chosenScope(): NamedScope {
  const kind = scopeKind.value;
  if (kind === 'all' || !hasRecords.value) return { kind: 'all', bounds: {}, name: `the ${wholeName.value}` };
  if (kind === 'wave') return { kind, bounds: scopeWave.value, name: scopeWave.value ? waveName(scopeWave.value) : '' };
  if (!measurement.value) return { kind, bounds: undefined, name: '' };
  const from = Math.round(measurement.value.from);
  const to = Math.round(measurement.value.to);
  return { kind, bounds: { from, to }, name: `cycles ${formatNumber(from)} to ${formatNumber(to)}` };
}

// By way of text, so that a step within the wave is no change.
const scopeText = computed(() => JSON.stringify(chosenScope()));
export const scope = computed(() => JSON.parse(scopeText.value) as NamedScope);
