/** A scrolling list that has elements only for the rows on the screen. */
import type { Signal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { clamp } from '../../clamp';
import { useResize, useScroll } from './hooks';

export const ROW_HEIGHT = 18;
/** Browsers limit an element's height, so a longer list scrolls faster than its scroll bar. */
const MAX_HEIGHT = 8_000_000;

export interface Viewport {
  /** Both in pixels of the whole list. */
  scroll: Signal<number>;
  height: Signal<number>;
  /** For a list that keeps how far it is scrolled sideways. */
  left?: Signal<number>;
}

export function visibleRange({ scroll, height }: Viewport, count: number): { first: number; end: number } {
  const end = Math.min(Math.ceil((scroll.value + height.value) / ROW_HEIGHT), count);
  return { first: Math.min(Math.floor(scroll.value / ROW_HEIGHT), end), end };
}

export function centreRow({ scroll, height }: Viewport, index: number): void {
  scroll.value = Math.max((index + 0.5) * ROW_HEIGHT - height.peek() / 2, 0);
}

/** Scrolls no further than it takes to show the whole row. */
export function revealRow({ scroll, height }: Viewport, index: number): void {
  const top = index * ROW_HEIGHT;
  scroll.value = clamp(scroll.peek(), Math.min(top + ROW_HEIGHT - height.peek(), top), top);
}

/** Lets the keyboard work a list: Tab reaches it, the arrows, Page Up, Page Down, Home and End move a cursor. */
export interface Grid {
  /** Names the list for a screen reader. */
  label: string;
  /** The row that the keys act on. Pressing the pointer on a row moves it too. */
  cursor: Signal<number | undefined>;
  /** Enter was pressed: do what a click on the row does. */
  onEnter: (index: number) => void;
  /** A key has moved the cursor. */
  onMove?: (index: number, event: KeyboardEvent) => void;
}

/** For a row's element. Its cells take the role `gridcell`. Empty unless the list is a grid. */
export interface RowAttributes {
  id?: string;
  role?: 'row';
  'aria-rowindex'?: number;
  'data-cursor'?: true;
}

/** ARIA counts rows from 1, and the heading is the first. */
const FIRST_ROW_INDEX = 2;

/** A cursor that has been scrolled out of sight starts again at the first row that shows in full. */
function cursorOnScreen({ cursor }: Grid, viewport: Viewport, count: number): number {
  const { first, end } = visibleRange(viewport, count);
  if (cursor.value !== undefined && cursor.value >= first && cursor.value < end) return cursor.value;
  return Math.min(Math.ceil(viewport.scroll.value / ROW_HEIGHT), count - 1);
}

function onGridKey(event: KeyboardEvent, grid: Grid, viewport: Viewport, count: number): void {
  if (count === 0 || event.altKey) return;
  const current = cursorOnScreen(grid, viewport, count);
  const pageRows = Math.max(Math.floor(viewport.height.value / ROW_HEIGHT) - 1, 1);
  const distances: Record<string, number> = {
    ArrowDown: 1,
    ArrowUp: -1,
    PageDown: pageRows,
    PageUp: -pageRows,
    End: count,
    Home: -count,
    Enter: 0,
  };
  const distance = distances[event.key];
  // Enter on a heading, or on a button in a row, is theirs.
  if (distance === undefined || (event.key === 'Enter' && event.target !== event.currentTarget)) return;
  event.preventDefault();
  (event.currentTarget as HTMLElement).focus();
  const index = clamp(current + distance, 0, count - 1);
  grid.cursor.value = index;
  revealRow(viewport, index);
  if (event.key === 'Enter') grid.onEnter(index);
  else grid.onMove?.(index, event);
}

function onGridPress({ target }: PointerEvent, grid: Grid): void {
  const rowIndex = Number((target as Element).closest('[aria-rowindex]')?.getAttribute('aria-rowindex'));
  if (rowIndex >= FIRST_ROW_INDEX) grid.cursor.value = rowIndex - FIRST_ROW_INDEX;
}

interface Props {
  viewport: Viewport;
  count: number;
  heading: ComponentChildren;
  row: (index: number, attributes: RowAttributes) => ComponentChildren;
  /** Lies over the rows, from the top of the first visible one. */
  overlay?: ComponentChildren;
  /** Of the whole list, such as its least width. */
  style: JSX.CSSProperties;
  grid?: Grid;
}

export function VirtualList({ viewport, count, heading, row, overlay, style, grid }: Props): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null);
  const listId = useId();
  const shown = viewport.height.value;
  const total = count * ROW_HEIGHT;
  const followTop = useScroll(
    scroller,
    viewport.scroll,
    total > MAX_HEIGHT ? (total - shown) / (MAX_HEIGHT - shown) : 1,
  );
  useResize(scroller, (element) => (viewport.height.value = Math.max(element.clientHeight - ROW_HEIGHT, 0)));
  const left = viewport.left?.value;
  useLayoutEffect(() => {
    // A kept place may lie past the end of a list that now fits, and then no scroll event would correct it.
    if (count > 0 && total <= shown) viewport.scroll.value = 0;
    if (scroller.current && left !== undefined && Math.abs(scroller.current.scrollLeft - left) >= 1)
      scroller.current.scrollLeft = left;
  });
  const onScroll = ({ currentTarget }: JSX.TargetedEvent<HTMLDivElement>): void => {
    followTop();
    // Its columns have their widths only once it has rows.
    if (viewport.left && count > 0) viewport.left.value = currentTarget.scrollLeft;
  };
  const { first, end } = visibleRange(viewport, count);

  const cursor = grid && count > 0 ? cursorOnScreen(grid, viewport, count) : undefined;
  const gridAttributes: JSX.HTMLAttributes<HTMLDivElement> | undefined = grid && {
    role: 'grid',
    tabIndex: 0,
    'aria-label': grid.label,
    'aria-rowcount': count + 1,
    'aria-activedescendant': cursor === undefined ? undefined : `${listId}-${cursor}`,
    onKeyDown: (event) => onGridKey(event, grid, viewport, count),
    onPointerDown: (event) => onGridPress(event, grid),
  };
  const attributesOf = (index: number): RowAttributes =>
    grid
      ? {
          id: `${listId}-${index}`,
          role: 'row',
          'aria-rowindex': index + FIRST_ROW_INDEX,
          'data-cursor': index === cursor || undefined,
        }
      : {};
  return (
    <div class="list" ref={scroller} onScroll={onScroll} {...gridAttributes}>
      <div style={{ ...style, height: Math.min(total, MAX_HEIGHT) + ROW_HEIGHT }}>
        <div class="list-window" style={{ height: Math.min(shown, total) + ROW_HEIGHT }}>
          <div class="row heading" role={grid && 'row'} aria-rowindex={grid && 1}>
            {heading}
          </div>
          <div class="list-rows" style={{ top: Math.round(first * ROW_HEIGHT - viewport.scroll.value) }}>
            {Array.from({ length: end - first }, (_, offset) => row(first + offset, attributesOf(first + offset)))}
            {overlay}
          </div>
        </div>
      </div>
    </div>
  );
}
