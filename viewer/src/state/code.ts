/** The code listing, its totals, and how the user is looking at them. */
import { computed, effect, signal } from '@preact/signals';
import { type FindOptions, findRows } from '../code/find';
import { buildListing, EMPTY_LISTING } from '../code/listing';
import { Totals } from '../code/totals';
import { ask, latestOnly } from '../protocol/client';
import type { Scope } from '../protocol/types';
import { selected, selectedLabel } from './selection';
import { loaded, onNewView, status } from './trace';
import { measurement } from './view';

export const listing = signal(EMPTY_LISTING);
export const selectedRow = computed(() => listing.value.byLabel.get(selectedLabel.value ?? -1));

export type ScopeKind = 'all' | 'range' | 'wave';
export const scopeKind = signal<ScopeKind>('all');

const scopeText = computed(() => {
  const slice = selected.value;
  if (scopeKind.value === 'range' && measurement.value) return JSON.stringify(measurement.value);
  const isWave = scopeKind.value === 'wave' && slice?.wave !== undefined;
  return JSON.stringify(isWave ? { track: slice.track, wave: slice.wave } : {});
});
/** The scope that the totals are for: the chosen one, if there is a range or wave for it. */
export const activeScope = computed(() => (scopeText.value === '{}' ? 'all' : scopeKind.value));

const NO_TOTALS = new Totals(new Float64Array(), EMPTY_LISTING);
export const wholeTotals = signal(NO_TOTALS);
const scopedTotals = signal(NO_TOTALS);
export const totals = computed(() => (activeScope.value === 'all' ? wholeTotals.value : scopedTotals.value));

/** The register token that was clicked, and its row. */
export const highlight = signal<{ token: string; row: number } | undefined>(undefined);
/** Rows from one to the other, in either order. */
export const rowRange = signal<{ anchor: number; head: number } | undefined>(undefined);
/** The source line whose instructions are tinted. */
export const tintedLine = signal<{ file: string; line: number } | undefined>(undefined);
export const showsLaneCounts = signal(false);
export const listingScroll = signal(0);

export const findOptions = signal<FindOptions>({
  text: '',
  matchesCase: false,
  isPattern: false,
  includesUnexecuted: false,
});
export const found = computed(() =>
  findRows(listing.value.rows, findOptions.value, (row) => wholeTotals.value.of(row.label).hits > 0),
);
/** An index in `found.rows`. */
export const foundIndex = signal(0);

export function followCode(): void {
  onNewView(() => {
    listing.value = EMPTY_LISTING;
    wholeTotals.value = scopedTotals.value = NO_TOTALS;
    highlight.value = rowRange.value = tintedLine.value = undefined;
    listingScroll.value = 0;
  });

  const codeVersion = computed(() => (status.value?.codeRows ? `${status.value.codeRows} ${loaded.value}` : ''));
  const scheduleCode = latestOnly();
  effect(() => {
    if (!codeVersion.value) return;
    scheduleCode(async () => {
      const isLoaded = loaded.peek() !== undefined;
      const code = await ask('code', {});
      if (!code) return;
      const built = (listing.value = buildListing(code));
      const sums = isLoaded ? await ask('totals', {}) : undefined;
      if (sums) wholeTotals.value = new Totals(new Float64Array(sums.binary.buffer), built);
    });
  });

  const scheduleScope = latestOnly();
  effect(() => {
    const scope = JSON.parse(scopeText.value) as Scope;
    if (activeScope.value === 'all' || wholeTotals.value === NO_TOTALS) return;
    scheduleScope(async () => {
      const sums = await ask('totals', scope);
      if (sums) scopedTotals.value = new Totals(new Float64Array(sums.binary.buffer), listing.peek());
    });
  });
}
