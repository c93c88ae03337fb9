/** Scrolling, selecting and copying in the listing. */
import { computed, signal } from '@preact/signals';
import { clamp } from '../clamp';
import { type CopyForm, copyText } from '../code/copy';
import { host } from '../protocol/host';
import { listing, listingScroll, rowRange, selectedRow, totals } from '../state/code';
import { selectLabel } from '../state/selection';
import { drag } from './hooks';
import { ROW_HEIGHT, type Viewport } from './VirtualList';

const EDGE_SCROLL_MS = 30;

export const listingViewport: Viewport = { scroll: listingScroll, height: signal(0) };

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

export function onListingKey(event: KeyboardEvent): void {
  const key = event.key.toLowerCase();
  const hasCommand = event.ctrlKey || event.metaKey;
  if (key === 'escape') rowRange.value = undefined;
  else if (hasCommand && key === 'a') selectAllRows();
  else if (hasCommand && key === 'c' && chosenRows.value.length > 0 && (rowRange.value ?? getSelection()?.isCollapsed))
    copyRows('addresses');
  else return;
  if (hasCommand) {
    event.preventDefault();
    event.stopPropagation();
  }
}
