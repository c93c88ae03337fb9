/** What the user has made of each table. It is kept by the table's title, and so outlives the pane that shows it. */
import { batch, type Signal, signal } from '@preact/signals';
import type { RowLink, TableWish } from '../protocol/types';
import { activeTab, chosenTable, TABLES_TAB, tablesShareTab } from './panes';
import { jump, keepInHistory } from './selection';
import { onNewView, status } from './trace';

export const ALL_ROWS: TableWish = { filter: '', descending: false };

export const tableWishes = signal<ReadonlyMap<string, TableWish>>(new Map());

export interface TablePlace {
  /** Both in pixels. */
  scroll: Signal<number>;
  left: Signal<number>;
  cursor: Signal<number | undefined>;
  /** For each column, the longest text seen so far. */
  letters: number[];
}

const places = new Map<string, TablePlace>();

export const wishOf = (title: string): TableWish => tableWishes.value.get(title) ?? ALL_ROWS;

export function placeIn(title: string): TablePlace {
  const place = places.get(title) ?? { scroll: signal(0), left: signal(0), cursor: signal(undefined), letters: [] };
  places.set(title, place);
  return place;
}

/** Other rows, or rows in another order, start at the top. */
export function changeWish(title: string, change: Partial<TableWish>): void {
  const { scroll, cursor } = placeIn(title);
  batch(() => {
    tableWishes.value = new Map(tableWishes.value).set(title, { ...wishOf(title), ...change });
    scroll.value = 0;
    cursor.value = undefined;
  });
}

export function followRowLink({ table, column, value, sort }: RowLink): void {
  jump(() => {
    changeWish(table, { filter: '', onlyColumn: column, onlyValue: value, sort, descending: sort !== undefined });
    const isShared = tablesShareTab(status.value?.tables ?? []);
    if (isShared) chosenTable.value = table;
    activeTab.value = isShared ? TABLES_TAB : table;
  });
}

keepInHistory(tableWishes, chosenTable);

onNewView(() => {
  places.clear();
  tableWishes.value = new Map();
});
