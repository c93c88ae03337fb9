/** Scrolling, selecting and copying in the listing. */
import { computed, signal } from '@preact/signals';
import { clamp } from '../../clamp';
import { type CopyForm, copyText } from '../../code/copy';
import { host } from '../../protocol/host';
import { listing, listingScroll, rowRange, selectedRow, totals } from '../../state/code';
import { followed } from '../../state/registers';
import { selectLabel, showOccurrences } from '../../state/selection';
import { drag } from '../parts/hooks';
import { type Grid, ROW_HEIGHT, type Viewport } from '../parts/VirtualList';
import { hasCard, hideCard } from './RowCard';

const EDGE_SCROLL_MS = 30;

export const listingViewport: Viewport = { scroll: listingScroll, height: signal(0) };

export const listingCursor = signal<number | undefined>(undefined);

export const chosenRows = computed(() => {
  const range = rowRange.value;
  if (!range) return selectedRow.value ? [selectedRow.value] : [];
  return listing.value.rows.slice(Math.min(range.anchor, range.head), Math.max(range.anchor, range.head) + 1);
});

export function copyRows(form: CopyForm): void {
  host.copy(copyText(chosenRows.value, form, totals.value));
}

export function selectAllRows(): void {
  rowRange.value = { anchor: 0, head: listing.value.rows.length - 1 };
}

/** A press on a row: a click selects its instruction, and a drag that leaves the row selects rows. */
export function pressRow(press: PointerEvent, index: number): void {
  const list = (press.currentTarget as HTMLElement).closest('.list');
  if (press.button !== 0 || !list) return;
  if (press.shiftKey) {
    rowRange.value = { anchor: rowRange.value?.anchor ?? selectedRow.value?.index ?? index, head: index };
    return;
  }
  rowRange.value = undefined;
  let pointerY = press.clientY;
  const extend = (): void => {
    const below = pointerY - list.getBoundingClientRect().top - ROW_HEIGHT;
    const inside = clamp(below, 0, listingViewport.height.value - 1);
    listingScroll.value = Math.max(listingScroll.value + (below - inside) / 2, 0);
    const head = Math.min(Math.floor((listingScroll.value + inside) / ROW_HEIGHT), listing.value.rows.length - 1);
    if (head === index && !rowRange.value) return;
    rowRange.value = { anchor: index, head };
    getSelection()?.removeAllRanges();
  };
  let timer: ReturnType<typeof setInterval> | undefined;
  drag(
    (event) => {
      pointerY = event.clientY;
      timer ??= setInterval(extend, EDGE_SCROLL_MS);
      extend();
    },
    () => {
      clearInterval(timer);
      const label = listing.value.rows[index]?.label ?? -1;
      if (!rowRange.value && label >= 0) void selectLabel(label, true);
    },
  );
}

/** A right click inside the chosen rows keeps them. Anywhere else it is about the row under the pointer. */
export function aimMenuAt(index: number): void {
  const { anchor, head } = rowRange.value ?? { anchor: -1, head: -1 };
  const isInside = index >= Math.min(anchor, head) && index <= Math.max(anchor, head);
  if (!isInside) rowRange.value = { anchor: index, head: index };
}

/** Where the cursor was before the key that is being handled. */
let cursorBeforeKey: number | undefined;

export const listingGrid: Grid = {
  label: 'Instructions',
  cursor: listingCursor,
  onEnter(index) {
    const label = listing.value.rows[index]?.label ?? -1;
    rowRange.value = undefined;
    if (label >= 0) void selectLabel(label, true);
  },
  onMove(index, { shiftKey }) {
    rowRange.value = shiftKey ? { anchor: rowRange.value?.anchor ?? cursorBeforeKey ?? index, head: index } : undefined;
  },
};

/** For Esc, wherever the focus is: one thing at a time. False if no listing shows anything to close. */
export function dismissInListing(): boolean {
  if (listingViewport.height.value === 0) return false;
  if (hasCard()) hideCard();
  else if (rowRange.value) rowRange.value = undefined;
  else if (followed.value) followed.value = undefined;
  else return false;
  return true;
}

function actOnKey(event: KeyboardEvent): boolean {
  const key = event.key.toLowerCase();
  if (key === 'escape') return dismissInListing();
  if (key === 'enter' && event.shiftKey) {
    listingGrid.onEnter(cursorBeforeKey ?? -1);
    showOccurrences();
    return true;
  }
  if (!event.ctrlKey && !event.metaKey) return false;
  const copies = key === 'c' && chosenRows.value.length > 0 && (rowRange.value ?? getSelection()?.isCollapsed);
  if (copies) copyRows('addresses');
  if (key === 'a') selectAllRows();
  return Boolean(copies) || key === 'a';
}

/** It sees a key before the list does. */
export function onListingKey(event: KeyboardEvent): void {
  const cursorRow = (event.currentTarget as Element).querySelector<HTMLElement>('[data-cursor]');
  cursorBeforeKey = cursorRow ? Number(cursorRow.dataset.index) : undefined;
  if (!actOnKey(event)) return;
  event.preventDefault();
  event.stopPropagation();
}
