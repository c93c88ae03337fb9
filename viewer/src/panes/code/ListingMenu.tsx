/** The menu of a right click in the listing. */
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { clamp } from '../../clamp';
import { rowRange } from '../../state/code';
import { copyRows, selectAllRows } from './listingView';

const ITEMS: [string, () => void][] = [
  ['Copy with addresses', () => copyRows('addresses')],
  ['Copy text only', () => copyRows('text')],
  ['Copy as TSV with counts', () => copyRows('table')],
  ['Select all', selectAllRows],
  ['Clear selection', () => (rowRange.value = undefined)],
];

export function ListingMenu({ x, y, close }: { x: number; y: number; close: () => void }): JSX.Element {
  const menu = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    const items = [...(menu.current?.querySelectorAll('button') ?? [])];
    const onKeyDown = (event: KeyboardEvent): void => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) items[(items.findIndex((item) => item === event.target) + step + items.length) % items.length]?.focus();
      else if (event.key !== 'Enter' && event.key !== ' ') close();
    };
    const listening = new AbortController();
    for (const type of ['click', 'blur']) window.addEventListener(type, close, { signal: listening.signal });
    window.addEventListener('keydown', onKeyDown, { signal: listening.signal });
    items[0]?.focus();
    return () => {
      listening.abort();
      if (menu.current?.contains(document.activeElement)) opener?.focus({ preventScroll: true });
    };
  }, []);
  return (
    <div
      class="menu popup"
      role="menu"
      ref={menu}
      style={{ left: clamp(x, 0, innerWidth - 200), top: clamp(y, 0, innerHeight - 130) }}
    >
      {ITEMS.map(([text, action]) => (
        <button key={text} role="menuitem" onClick={action}>
          {text}
        </button>
      ))}
    </div>
  );
}
