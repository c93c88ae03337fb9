/** The executions of the selected instruction, as a list that follows the selection. */
import { batch, computed, useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { formatCount, formatNumber, formatShare } from '../../format';
import { ask } from '../../protocol/client';
import {
  type Occurrence,
  OCCURRENCE_COLUMNS,
  type OccurrenceColumn,
  type OccurrenceList,
  type Page,
  type PageRequest,
  type Progress,
} from '../../protocol/types';
import { selectedRow } from '../../state/code';
import { laneName, lanes, waveName } from '../../state/lanes';
import {
  isScrollCurrent,
  occurrenceList,
  occurrenceListKey,
  occurrenceOrder,
  occurrenceScroll,
  scrolledFor,
  selectOccurrence,
  sortOccurrences,
} from '../../state/occurrences';
import { styles } from '../../state/palette';
import { scope, scopeWave } from '../../state/scope';
import { isSameSlice, laneFilter, moveCount, selected } from '../../state/selected';
import { isInstruction, positionOf, selectById, stepOccurrence } from '../../state/selection';
import { loaded, tracks } from '../../state/trace';
import { whole } from '../../state/view';
import { classes, useLatest } from '../parts/hooks';
import { type Paged, pagingProgress, usePaged } from '../parts/paging';
import { SortHeading } from '../parts/SortHeading';
import {
  centreRow,
  ROW_HEIGHT,
  type RowAttributes,
  type Viewport,
  VirtualList,
  visibleRange,
} from '../parts/VirtualList';
import { remarkOnStep, ScopeChoice, ScopeName, verdictOnRow } from './Scope';

interface Column {
  name: string;
  meaning: string;
  cell: (row: Occurrence) => string | number | undefined;
  /** A cost sorts its greatest first. */
  kind: 'text' | 'place' | 'cost';
}

const COLUMNS: Record<OccurrenceColumn, Column> = {
  number: { name: 'no.', meaning: 'Its place in order of time', cell: (row) => row.number + 1, kind: 'place' },
  wave: {
    name: 'wave',
    meaning: 'The slot that ran it, and which of the waves in that slot',
    cell: ({ track, wave }) => (wave === undefined ? laneName(tracks.value[track]) : waveName({ track, wave })),
    kind: 'text',
  },
  start: {
    name: 'start',
    meaning: 'The cycle at which the wave first tried it',
    cell: (row) => row.start,
    kind: 'place',
  },
  sincePrevious: {
    name: 'since last',
    meaning: 'Cycles since the execution before it in time started. Within one wave, that is the period of its loop',
    cell: (row) => row.sincePrevious,
    kind: 'cost',
  },
  stall: { name: 'stall', meaning: 'Cycles before it could issue', cell: (row) => row.stall, kind: 'cost' },
  running: {
    name: 'running',
    meaning: 'Cycles from its issue to its end',
    cell: (row) => row.duration - row.stall,
    kind: 'cost',
  },
  duration: { name: 'latency', meaning: 'Stall and running together', cell: (row) => row.duration, kind: 'cost' },
  category: {
    name: 'category',
    meaning: 'The kind of work that the hardware recorded',
    cell: (row) => styles.value[row.style]?.name,
    kind: 'text',
  },
};

const waveLetters = computed(
  () => lanes.value.reduce((most, lane) => Math.max(most, laneName(lane).length), 0) + ' wave 99'.length,
);

/** The style that makes the columns just wide enough. selection.css has those of a fixed width. */
function columnWidths(count: number): JSX.CSSProperties {
  const number = Math.max(formatNumber(count).length, 'no. ↑'.length);
  const start = Math.max(formatNumber(whole.value.to).length, 'start ↑'.length);
  return {
    '--place-letters': number,
    '--wave-letters': waveLetters.value,
    '--start-letters': start,
    minWidth: `calc(${number + waveLetters.value + start}ch + var(--other-columns))`,
  };
}

const cellClass = (column: OccurrenceColumn): string =>
  `${COLUMNS[column].kind === 'text' ? 'cell' : 'number'} column-${column}`;

function Headings(): JSX.Element {
  const { sort = 'start', descending = false } = occurrenceList.value ?? {};
  return (
    <>
      {OCCURRENCE_COLUMNS.map((column) => (
        <SortHeading
          key={column}
          class={cellClass(column)}
          title={COLUMNS[column].meaning}
          column={column}
          order={{ sort, descending }}
          startsDescending={COLUMNS[column].kind === 'cost'}
          onOrder={sortOccurrences}
        >
          {COLUMNS[column].name}
        </SortHeading>
      ))}
    </>
  );
}

function Row({ row, attributes }: { row: Occurrence | undefined; attributes: RowAttributes }): JSX.Element {
  if (!row) return <div {...attributes} class="row" />;
  const isSelected = isSameSlice(row, selected.value);
  return (
    <div
      {...attributes}
      class={classes('row', isSelected && 'selected')}
      aria-selected={isSelected}
      onClick={() => void selectById(row, { pans: 'always' })}
    >
      {OCCURRENCE_COLUMNS.map((column) => {
        const value = COLUMNS[column].cell(row);
        return (
          <span
            key={column}
            role="gridcell"
            class={cellClass(column)}
            title={column === 'wave' ? String(value) : undefined}
          >
            {typeof value === 'number' ? formatNumber(value) : value}
          </span>
        );
      })}
    </div>
  );
}

function showRow(viewport: Viewport, index: number, count: number): void {
  const top = index * ROW_HEIGHT - viewport.scroll.peek();
  if (top < 0 || top + ROW_HEIGHT > viewport.height.peek()) centreRow(viewport, index);
  const furthest = Math.max(count * ROW_HEIGHT - viewport.height.peek(), 0);
  viewport.scroll.value = Math.min(viewport.scroll.peek(), furthest);
}

/** Where the selected execution is in the list; undefined until that is known, and without `index` if it is not. */
function useSelectedPlace(list: OccurrenceList, isComplete: boolean): { index?: number } | undefined {
  const slice = selected.value;
  const answer = useLatest(async () => {
    if (!isComplete) return undefined;
    const reply = slice && (await ask('occurrenceRow', { ...list, ...positionOf(slice) }));
    return { list, slice, index: reply?.row };
  }, [list, slice, isComplete, loaded.value]);
  return answer?.list === list && answer.slice === slice ? answer : undefined;
}

function useExecutions(
  list: OccurrenceList,
  key: string,
): Paged<Occurrence> & { progress?: Progress; sortLimit?: number } {
  const sortLimit = useSignal<number | undefined>(undefined);
  async function fetchPage(page: PageRequest): Promise<Page<Occurrence> | undefined> {
    const reply = await ask('occurrences', { ...list, ...page });
    sortLimit.value = reply?.sortLimit;
    return reply;
  }
  const paged = usePaged(key, loaded.value, fetchPage, occurrenceScroll);
  // Until this list's first reply, the two are those of the list before.
  return paged.count === undefined ? paged : { ...paged, progress: pagingProgress.value, sortLimit: sortLimit.value };
}

function Empty(): JSX.Element {
  const hasSlot = laneFilter.value !== undefined && !scopeWave.value;
  return <p class="nothing over">{verdictOnRow() ?? (hasSlot && 'This slot did not run this instruction.')}</p>;
}

function List({ list }: { list: OccurrenceList }): JSX.Element {
  const key = occurrenceListKey.value;
  const cursor = useSignal<number | undefined>(undefined);
  const { viewport, count, rowAt, progress, sortLimit } = useExecutions(list, key);
  const place = useSelectedPlace(list, count !== undefined && !progress);
  const hasHeight = viewport.height.value > 0;
  useLayoutEffect(() => {
    if (!place || !hasHeight) return;
    batch(() => {
      cursor.value = place.index;
      if (!isScrollCurrent.value && scrolledFor.value.key !== key) viewport.scroll.value = 0;
      if (!isScrollCurrent.value && place.index !== undefined) showRow(viewport, place.index, count ?? 0);
      scrolledFor.value = { key, moves: moveCount.value };
    });
  }, [place, hasHeight]);

  const { first, end } = visibleRange(viewport, count ?? 0);
  const hiddenIndex =
    place?.index !== undefined && (place.index < first || place.index >= end) ? place.index : undefined;
  const isLeftOut = place && place.index === undefined && selected.value?.label === list.label && !sortLimit;
  const remark = remarkOnStep() ?? (isLeftOut && 'The selected execution is not among them.');
  return (
    <>
      <VirtualList
        viewport={viewport}
        count={progress || sortLimit ? 0 : (count ?? 0)}
        heading={<Headings />}
        row={(index, attributes) => <Row key={index} row={rowAt(index)} attributes={attributes} />}
        grid={{ label: 'Executions', cursor, onEnter: (index) => selectOccurrence(list, index) }}
        style={columnWidths(count ?? 0)}
      />
      {count === 0 && <Empty />}
      {progress && <p class="nothing over">Sorting: {formatShare(progress.share, 1)}</p>}
      {sortLimit && (
        <p class="nothing over">
          More than {formatNumber(sortLimit)} executions can only be sorted by their start. Choose a slot, a wave or a
          measured range.
        </p>
      )}
      <div class="bar footer">
        <span class="dim execution-count">{Boolean(count) && `${formatCount(count ?? 0, 'execution')}.`}</span>
        {hiddenIndex !== undefined && (
          <button class="link" onClick={() => showRow(viewport, hiddenIndex, count ?? 0)}>
            Show the selected one
          </button>
        )}
        {remark ? <span class="caution clipped">{remark}</span> : <Hint list={list} count={count ?? 0} />}
      </div>
    </>
  );
}

function Hint({ list, count }: { list: OccurrenceList; count: number }): JSX.Element | null {
  if (list.sort !== occurrenceOrder.value.sort)
    return <span class="caution clipped">Sorting waits for the loading.</span>;
  if (list.track !== undefined || count < 2) return null;
  return <span class="dim clipped">Times are in cycles. Choose a slot for “since last” to be the loop’s period.</span>;
}

function SlotChoice(): JSX.Element {
  const wave = scopeWave.value;
  return (
    <label>
      Slot{' '}
      <select
        value={wave?.track ?? laneFilter.value ?? ''}
        disabled={wave !== undefined}
        onChange={({ currentTarget }) =>
          (laneFilter.value = currentTarget.value ? Number(currentTarget.value) : undefined)
        }
      >
        <option value="">all</option>
        {lanes.value.map((lane) => (
          <option key={lane.id} value={lane.id}>
            {laneName(lane)}
          </option>
        ))}
      </select>
    </label>
  );
}

function whyNoList(): string {
  if (selected.value && isInstruction(selected.value) && loaded.value !== undefined)
    return 'The instruction of the selected record is not known, so its executions cannot be listed. N goes to the next such record of its category.';
  return 'Double-click an instruction, on the timeline or in the listing, to list its executions.';
}

export function Occurrences(): JSX.Element {
  const row = selectedRow.value;
  const list = occurrenceList.value;
  if (!row) return <p class="nothing">{whyNoList()}</p>;
  return (
    <div class="pane occurrences">
      <div class="bar">
        <button title="The execution before it in time (Shift+N)" onClick={() => stepOccurrence(true)}>
          Previous
        </button>
        <button title="The execution after it in time (N)" onClick={() => stepOccurrence(false)}>
          Next
        </button>
        <SlotChoice />
        <ScopeChoice label="Executions of" />
        <ScopeName named={scope.value} />
        <code class="clipped" title={row.text}>
          {row.address} {row.text}
        </code>
      </div>
      {list && <List list={list} />}
    </div>
  );
}
