/** A long list whose rows may wrap. Only those on the screen exist, so the scroll bar counts rows and not pixels. */
import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useResize } from './hooks';
import { ROW_HEIGHT } from './VirtualList';

/** Browsers limit an element's height. */
const MAX_HEIGHT = 8_000_000;

interface Props {
  label: string;
  count: number;
  /** The row at the top, with the share of it that is scrolled away. */
  top: number;
  onScroll: (top: number) => void;
  /** Gives an element for each of these rows. They fill the screen even if none wraps. */
  rows: (first: number, end: number) => ComponentChildren;
}

export function WrappingList({ label, count, top, onScroll, rows }: Props): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null);
  const pane = useRef<HTMLDivElement>(null);
  const [height, setHeight] = useState(0);
  useResize(scroller, (element) => setHeight(element.clientHeight));
  const pixelsPerRow = Math.min(ROW_HEIGHT, MAX_HEIGHT / Math.max(count, 1));
  const last = Math.max(count - 1, 0);
  const position = Math.min(top, last);
  const first = Math.floor(position);
  const isInPlace = (element: HTMLElement): boolean => Math.abs(element.scrollTop - position * pixelsPerRow) < 1;
  useLayoutEffect(() => {
    if (scroller.current && !isInPlace(scroller.current)) scroller.current.scrollTop = position * pixelsPerRow;
  }, [position, pixelsPerRow, height]);
  useLayoutEffect(() => {
    const firstRow = pane.current?.firstElementChild;
    const hidden = firstRow ? (position - first) * firstRow.getBoundingClientRect().height : 0;
    pane.current?.style.setProperty('translate', `0 ${-Math.round(hidden)}px`);
  });
  return (
    <div
      class="list wrapping"
      ref={scroller}
      role="group"
      aria-label={label}
      tabIndex={0}
      onScroll={({ currentTarget }) => isInPlace(currentTarget) || onScroll(currentTarget.scrollTop / pixelsPerRow)}
    >
      {/* The last row can be scrolled to the top, since it is not known how many fit below another. */}
      <div style={{ height: last * pixelsPerRow + height }}>
        <div class="list-window" style={{ height }}>
          <div ref={pane}>{rows(first, Math.min(first + Math.ceil(height / ROW_HEIGHT) + 1, count))}</div>
        </div>
      </div>
    </div>
  );
}
