import type { JSX } from 'preact';
import type { FindOptions } from '../../code/find';
import { formatNumber } from '../../format';
import { findOptions, found, foundIndex } from '../../state/code';
import { classes } from '../parts/hooks';
import { centreRow, visibleRange } from '../parts/VirtualList';
import { listingViewport } from './listingView';

function showMatch(index: number): void {
  const { rows } = found.value;
  foundIndex.value = rows.length ? (index + rows.length) % rows.length : 0;
  const row = rows[foundIndex.value];
  const { first, end } = visibleRange(listingViewport, Infinity);
  if (row !== undefined && (row <= first || row >= end - 1)) centreRow(listingViewport, row);
}

/** The search goes on from what is on the screen. */
function change(changes: Partial<FindOptions>): void {
  findOptions.value = { ...findOptions.value, ...changes };
  const { first } = visibleRange(listingViewport, Infinity);
  showMatch(
    Math.max(
      found.value.rows.findIndex((row) => row >= first),
      0,
    ),
  );
}

function onKeyDown(event: JSX.TargetedKeyboardEvent<HTMLInputElement>): void {
  if (event.key === 'Enter') showMatch(foundIndex.value + (event.shiftKey ? -1 : 1));
  if (event.key !== 'Escape') return;
  change({ text: '' });
  event.currentTarget.blur();
}

export function Find(): JSX.Element {
  const options = findOptions.value;
  const { rows, hidden, isBadPattern } = found.value;
  const toggle = (name: Exclude<keyof FindOptions, 'text'>, text: string, title: string): JSX.Element => (
    <button aria-pressed={options[name]} title={title} onClick={() => change({ [name]: !options[name] })}>
      {text}
    </button>
  );
  return (
    <>
      <input
        type="search"
        name="find"
        class={classes(isBadPattern && 'bad')}
        placeholder="Find  Ctrl+F"
        value={options.text}
        onInput={(event) => change({ text: event.currentTarget.value })}
        onKeyDown={onKeyDown}
      />
      {toggle('matchesCase', 'Aa', 'Match case')}
      {toggle('isPattern', '.*', 'Regular expression')}
      {toggle('includesUnexecuted', 'all', 'Also rows that never ran')}
      {options.text && (
        <span
          class={classes('find-count', hidden > 0 ? 'caution' : 'dim')}
          title={hidden > 0 ? `${formatNumber(hidden)} more in rows that never ran: turn on "all"` : undefined}
        >
          {isBadPattern ? 'bad pattern' : `${rows.length ? foundIndex.value + 1 : 0}/${rows.length}`}
        </span>
      )}
    </>
  );
}
