/** The code listing, its totals, and how the user is looking at them. */
import { computed, effect, signal } from '@preact/signals';
import { type FindOptions, findRows } from '../code/find';
import { buildListing, type CodeRow, EMPTY_LISTING } from '../code/listing';
import { inferRuns, type Run } from '../code/runs';
import { Totals } from '../code/totals';
import { ask, latestOnly } from '../protocol/client';
import { coverage, type NamedScope, scope } from './scope';
import { selectedLabel } from './selected';
import { loaded, onNewView, status } from './trace';

export const listing = signal(EMPTY_LISTING);
export const selectedRow = computed(() => listing.value.byLabel.get(selectedLabel.value ?? -1));

/** The labels of instructions that the hardware does not always record. */
const silentLabels = signal<ReadonlySet<number>>(new Set());

const NO_TOTALS = new Totals(new Float64Array(), EMPTY_LISTING);
export const wholeTotals = signal(NO_TOTALS);
export const hasTotals = computed(() => wholeTotals.value !== NO_TOTALS);
const blankTotals = computed(() => new Totals(new Float64Array(), listing.value));

interface Costs {
  scope: NamedScope;
  /** Undefined while they are on their way, or the scope has no range or wave. */
  totals: Totals | undefined;
}

const answeredCosts = signal<Costs | undefined>(undefined);

/**
 * The numbers on the screen, with the scope to name them by. While another range or wave is being added up, the last
 * one stays under its own name, so that dragging a measurement does not flicker.
 */
export const shownCosts = computed((): Costs => {
  const wanted = scope.value;
  if (wanted.kind === 'all') return { scope: wanted, totals: hasTotals.value ? wholeTotals.value : undefined };
  const answered = answeredCosts.value;
  return wanted.bounds && answered?.scope.kind === wanted.kind ? answered : { scope: wanted, totals: undefined };
});
export const totals = computed(() => shownCosts.value.totals ?? blankTotals.value);

function runsBy(part: Totals): Run[] {
  const whole = wholeTotals.value;
  const code = { rows: listing.value.rows, silent: silentLabels.value };
  return inferRuns(
    code,
    (row) => part.of(row.label).hits > 0,
    (row) => whole.of(row.label).hits > 0,
  );
}

/** Whether each row ran, by its index: in the whole trace, and in the scope that is shown. Empty until that is known. */
export const wholeRuns = computed(() => (hasTotals.value ? runsBy(wholeTotals.value) : []));
export const scopedRuns = computed(() => {
  const shown = shownCosts.value.totals;
  if (shown === wholeTotals.value) return wholeRuns.value;
  return shown ? runsBy(shown) : [];
});

/** False only for a row that no traced wave ran. Having no hits is not enough, since some rows leave no record. */
export const mayHaveRun = (row: CodeRow): boolean =>
  coverage.value !== 'whole' || wholeRuns.value[row.index]?.kind !== 'never';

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
export const found = computed(() => findRows(listing.value.rows, findOptions.value, mayHaveRun));
/** An index in `found.rows`. */
export const foundIndex = signal(0);

export function followCode(): void {
  onNewView(() => {
    listing.value = EMPTY_LISTING;
    wholeTotals.value = NO_TOTALS;
    answeredCosts.value = undefined;
    rowRange.value = tintedLine.value = undefined;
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
      silentLabels.value = new Set(code.silent);
      const built = (listing.value = buildListing(code));
      const sums = isLoaded ? await ask('totals', {}) : undefined;
      if (sums) wholeTotals.value = new Totals(new Float64Array(sums.binary.buffer), built);
    });
  });

  const scheduleScope = latestOnly();
  effect(() => {
    const wanted = scope.value;
    const { bounds } = wanted;
    if (wanted.kind === 'all' || !bounds || wholeTotals.value === NO_TOTALS) {
      answeredCosts.value = undefined;
      return;
    }
    scheduleScope(async () => {
      const sums = await ask('totals', bounds);
      const part = sums && new Totals(new Float64Array(sums.binary.buffer), listing.peek());
      answeredCosts.value = part && { scope: wanted, totals: part };
    });
  });
}
