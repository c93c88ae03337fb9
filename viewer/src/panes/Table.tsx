/** A table of the loader's, which the program filters and sorts. */
import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { formatNumber } from '../format';
import { ask } from '../protocol/client';
import type { Column, Status, TableRow } from '../protocol/types';
import { chosenTable } from '../state/panes';
import { spanOf } from '../state/range';
import { revealTrack } from '../state/rows';
import { jump, select } from '../state/selection';
import { loaded, tracks } from '../state/trace';
import { bringIntoView, fit, range, width } from '../state/view';
import { classes } from './hooks';
import { usePaged } from './paging';
import { type Order, SortHeading } from './SortHeading';
import { type RowAttributes, VirtualList, visibleRange } from './VirtualList';

const MAX_COLUMN_LETTERS = 60;
const MAX_LEVELS_TRIED = 16;

/** Selects the slice that starts there, if there is one, and zooms in if it would be too small to see. */
async function show({ track, start, duration }: NonNullable<TableRow['place']>): Promise<void> {
  const levels = Math.min(tracks.value[track ?? -1]?.levels ?? 0, MAX_LEVELS_TRIED);
  const hits = await Promise.all(
    Array.from({ length: levels }, (_, level) =>
      ask('hit', { track: track ?? 0, level, time: start + duration / 2, reach: 1, subRow: 0 }),
    ),
  );
  const slice = hits
    .map((hit) => hit?.slice)
    .filter((each) => each?.start === start)
    .pop();
  const move = (): void => {
    const pixels = (duration / spanOf(range.value)) * width.value;
    if (duration > 0 && (pixels < 8 || pixels > width.value))
      fit({ from: start - 4 * duration, to: start + 5 * duration });
    else bringIntoView(start);
    if (track !== undefined) revealTrack(track);
  };
  if (!slice) return jump(move);
  select(slice);
  move();
}

export function Table({ table, columns }: { table: number; columns: Column[] }): JSX.Element {
  const [filter, setFilter] = useState('');
  const [order, setOrder] = useState<Order>({ descending: false });
  const [clicked, setClicked] = useState<TableRow>();
  const cursor = useSignal<number | undefined>(undefined);
  const request = { table, filter: filter.trim(), ...order };
  const { viewport, count, rowAt } = usePaged(JSON.stringify(request), loaded.value, (page) =>
    ask('table', { ...request, ...page }),
  );

  // Columns only widen, so that they hold still while scrolling.
  const letters = useMemo(() => columns.map(({ name }) => name.length + 2), []);
  const { first, end } = visibleRange(viewport, count ?? 0);
  for (let index = first; index < end; index++)
    rowAt(index)?.cells.forEach(
      (cell, column) => (letters[column] = Math.max(letters[column] ?? 0, Math.min(cell.length, MAX_COLUMN_LETTERS))),
    );
  const cellProps = (column: number): JSX.HTMLAttributes<HTMLSpanElement> => ({
    class: classes('cell', columns[column]?.isNumber && 'number'),
    style: {
      flex: `${column === columns.length - 1 && !columns[column]?.isNumber ? 1 : 0} 0 ${(letters[column] ?? 0) + 2}ch`,
    },
  });

  const heading = columns.map(({ name, isNumber }, column) => (
    <SortHeading
      key={column}
      {...cellProps(column)}
      column={column}
      order={order}
      startsDescending={isNumber}
      onOrder={setOrder}
    >
      {name}
    </SortHeading>
  ));
  const pick = (index: number): void => {
    const row = rowAt(index);
    setClicked(row);
    if (row?.place) void show(row.place);
  };
  const renderRow = (index: number, attributes: RowAttributes): JSX.Element => {
    const row = rowAt(index);
    return (
      <div
        key={index}
        {...attributes}
        class={classes('row', row && row === clicked && 'selected')}
        onClick={() => pick(index)}
      >
        {row?.cells.map((cell, column) => (
          <span
            key={column}
            {...cellProps(column)}
            role="gridcell"
            title={cell.length > MAX_COLUMN_LETTERS ? cell : undefined}
          >
            {cell}
          </span>
        ))}
      </div>
    );
  };
  return (
    <div class="pane table">
      <div class="bar">
        <input
          type="search"
          name="find"
          placeholder="Filter rows"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
        <span class="dim row-count">
          {count !== undefined && `${formatNumber(count)} row${count === 1 ? '' : 's'}`}
        </span>
      </div>
      <VirtualList
        viewport={viewport}
        count={count ?? 0}
        heading={heading}
        row={renderRow}
        grid={{ label: 'Rows', cursor, onEnter: pick }}
        style={{ minWidth: `${letters.reduce((sum, each) => sum + each + 2, 0)}ch` }}
      />
    </div>
  );
}

/** One of many tables. The picker lies outside it, and so keeps the focus when the table changes. */
export function Tables({ tables }: { tables: Status['tables'] }): JSX.Element {
  const table = Math.max(
    tables.findIndex(({ title }) => title === chosenTable.value),
    0,
  );
  return (
    <div class="pane tables">
      <select
        aria-label="Table"
        value={tables[table]?.title}
        onChange={({ currentTarget }) => (chosenTable.value = currentTarget.value)}
      >
        {tables.map(({ title }) => (
          <option key={title} value={title}>
            {title}
          </option>
        ))}
      </select>
      <Table key={table} table={table} columns={tables[table]?.columns ?? []} />
    </div>
  );
}
