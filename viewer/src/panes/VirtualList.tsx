/** A scrolling list that has elements only for the rows on the screen. */
import type { Signal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { useResize, useScroll } from './hooks';

export const ROW_HEIGHT = 18;
/** Browsers limit an element's height, so a longer list scrolls faster than its scroll bar. */
const MAX_HEIGHT = 8_000_000;

export interface Viewport {
  /** Both in pixels of the whole list. */
  scroll: Signal<number>;
  height: Signal<number>;
}

export function visibleRange({ scroll, height }: Viewport, count: number): { first: number; end: number } {
  const end = Math.min(Math.ceil((scroll.value + height.value) / ROW_HEIGHT), count);
  return { first: Math.min(Math.floor(scroll.value / ROW_HEIGHT), end), end };
}

export function centreRow({ scroll, height }: Viewport, index: number): void {
  scroll.value = Math.max((index + 0.5) * ROW_HEIGHT - height.peek() / 2, 0);
}

interface Props {
  viewport: Viewport;
  count: number;
  heading: ComponentChildren;
  row: (index: number) => ComponentChildren;
  /** Lies over the rows, from the top of the first visible one. */
  overlay?: ComponentChildren;
  /** Of the whole list, such as its least width. */
  style: JSX.CSSProperties;
}

export function VirtualList({ viewport, count, heading, row, overlay, style }: Props): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null);
  const shown = viewport.height.value;
  const total = count * ROW_HEIGHT;
  const onScroll = useScroll(
    scroller,
    viewport.scroll,
    total > MAX_HEIGHT ? (total - shown) / (MAX_HEIGHT - shown) : 1,
  );
  useResize(scroller, (element) => (viewport.height.value = Math.max(element.clientHeight - ROW_HEIGHT, 0)));
  const { first, end } = visibleRange(viewport, count);
  return (
    <div class="list" ref={scroller} onScroll={onScroll}>
      <div style={{ ...style, height: Math.min(total, MAX_HEIGHT) + ROW_HEIGHT }}>
        <div class="list-window" style={{ height: Math.min(shown, total) + ROW_HEIGHT }}>
          <div class="row heading">{heading}</div>
          <div class="list-rows" style={{ top: Math.round(first * ROW_HEIGHT - viewport.scroll.value) }}>
            {Array.from({ length: end - first }, (_, offset) => row(first + offset))}
            {overlay}
          </div>
        </div>
      </div>
    </div>
  );
}
