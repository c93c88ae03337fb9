/** A table of the loader's, which the program filters and sorts. */
import type { JSX } from 'preact';
import { formatCount } from '../format';
import { ask } from '../protocol/client';
import type { Column, Progress, Status, TableRow } from '../protocol/types';
import { chosenTable } from '../state/panes';
import { pickedRow, pickRow } from '../state/pickedRow';
import { changeWish, placeIn, wishOf } from '../state/tables';
import { loaded, status } from '../state/trace';
import { classes } from './parts/hooks';
import { pagingProgress, usePaged } from './parts/paging';
import { SortHeading } from './parts/SortHeading';
import { ROW_HEIGHT, type RowAttributes, VirtualList, visibleRange } from './parts/VirtualList';

const MAX_COLUMN_LETTERS = 60;
/** The last column has nothing to push out of sight. */
const MAX_LAST_COLUMN_LETTERS = 200;
/** Of a cell's padding, and of a heading's arrow. */
const SPARE_LETTERS = 2;

function describeCount(count: number | undefined, progress: Progress | undefined): string {
  if (count === undefined) return '';
  const rows = formatCount(count, 'row');
  if (!progress) return rows;
  const percent = Math.floor(100 * progress.share);
  return progress.stage === 'filtering' ? `Filtering, ${percent}%: ${rows} so far` : `Sorting ${rows}, ${percent}%`;
}

interface BarProps {
  title: string;
  columns: Column[];
  count: number | undefined;
}

function Bar({ title, columns, count }: BarProps): JSX.Element {
  const { filter, onlyColumn, onlyValue } = wishOf(title);
  const only = onlyColumn !== undefined && `${columns[onlyColumn]?.name} is ${onlyValue}`;
  return (
    <div class="bar">
      <input
        type="search"
        name="find"
        placeholder="Filter rows"
        value={filter}
        onInput={({ currentTarget }) => changeWish(title, { filter: currentTarget.value })}
      />
      {only && (
        <button
          class="clipped only-value"
          aria-pressed
          title={`Only the rows where ${only}. Click to show the others too`}
          onClick={() => changeWish(title, { onlyColumn: undefined, onlyValue: undefined })}
        >
          {only}
        </button>
      )}
      <span class="dim clipped row-count">{describeCount(count, pagingProgress.value)}</span>
    </div>
  );
}

/** Columns only widen, so that they hold still while scrolling. */
function widen(letters: number[], texts: string[]): void {
  texts.forEach((text, column) => {
    const most = column === texts.length - 1 ? MAX_LAST_COLUMN_LETTERS : MAX_COLUMN_LETTERS;
    letters[column] = Math.max(letters[column] ?? 0, Math.min(text.length, most));
  });
}

export function Table({ table, columns }: { table: number; columns: Column[] }): JSX.Element {
  const title = status.value?.tables[table]?.title ?? '';
  const wish = wishOf(title);
  const { scroll, left, cursor, letters } = placeIn(title);
  const request = { ...wish, table, filter: wish.filter.trim() };
  const key = JSON.stringify([request.filter, wish.sort, wish.descending, wish.onlyColumn, wish.onlyValue]);
  const { viewport, count, rowAt } = usePaged(
    key,
    loaded.value,
    (page) => ask('table', { ...request, ...page }),
    scroll,
  );

  // A filter that has yet to reach the kept place would drag the list up from there.
  const isShortOfPlace = scroll.value > 0 && (count ?? 0) * ROW_HEIGHT < scroll.value + viewport.height.value;
  const listed = pagingProgress.value && isShortOfPlace ? 0 : (count ?? 0);
  const { first, end } = visibleRange(viewport, listed);
  widen(
    letters,
    columns.map(({ name }) => name.padEnd(name.length + SPARE_LETTERS)),
  );
  for (let index = first; index < end; index++) widen(letters, rowAt(index)?.cells ?? []);

  const cellProps = (column: number): JSX.HTMLAttributes<HTMLSpanElement> => {
    const isNumber = columns[column]?.isNumber;
    const grows = column === columns.length - 1 && !isNumber;
    return {
      class: classes('cell', isNumber && 'number'),
      style: { flex: `${Number(grows)} 0 ${(letters[column] ?? 0) + SPARE_LETTERS}ch` },
    };
  };
  const heading = columns.map(({ name, isNumber }, column) => (
    <SortHeading
      key={column}
      {...cellProps(column)}
      column={column}
      order={wish}
      startsDescending={isNumber}
      onOrder={(order) => changeWish(title, order)}
    >
      {name}
    </SortHeading>
  ));

  function pick(index: number): void {
    const row = rowAt(index);
    const fetchRow = async (): Promise<TableRow | undefined> =>
      (await ask('table', { ...request, offset: index, count: 1 }))?.rows[0];
    pickRow(title, async () => (row ?? (await fetchRow()))?.id);
  }
  const pickedId = pickedRow.value?.table === title ? pickedRow.value.id : undefined;
  const renderRow = (index: number, attributes: RowAttributes): JSX.Element => {
    const row = rowAt(index);
    const isPicked = row !== undefined && row.id === pickedId;
    return (
      <div
        key={index}
        {...attributes}
        class={classes('row', isPicked && 'selected', row?.isTotal && 'total')}
        aria-selected={isPicked}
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
      <Bar title={title} columns={columns} count={count} />
      <VirtualList
        viewport={{ ...viewport, left }}
        count={listed}
        heading={heading}
        row={renderRow}
        grid={{ label: title, cursor, onEnter: pick }}
        style={{ minWidth: `${letters.reduce((sum, each) => sum + each + SPARE_LETTERS, 0)}ch` }}
      />
      {count === 0 && !pagingProgress.value && <p class="nothing over">No row passes the filter.</p>}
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
