import { useSignalEffect } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { fileName } from '../code/listing';
import { ask } from '../protocol/client';
import { host } from '../protocol/host';
import { listing, rowRange, selectedRow, showsLaneCounts, totals, wholeTotals } from '../state/code';
import { laneName, lanes } from '../state/lanes';
import { revealCount } from '../state/selection';
import { loaded } from '../state/trace';
import { CostHeadings, costWidths, ScopePicker } from './Costs';
import { Find } from './Find';
import { Arrows, HeatStrip } from './Gutter';
import { useLoaded } from './hooks';
import { ListingRow } from './ListingRow';
import { chosenRows, copyRows, listingViewport, onListingKey, selectAllRows } from './listingView';
import { centreRow, VirtualList } from './VirtualList';

const MAX_COUNTED_LANES = 64;
const LANE_COLUMN_PIXELS = 64;

const MENU: [string, () => void][] = [
  ['Copy with addresses', () => copyRows('addresses')],
  ['Copy text only', () => copyRows('text')],
  ['Copy as TSV with counts', () => copyRows('table')],
  ['Select all', selectAllRows],
  ['Clear selection', () => (rowRange.value = undefined)],
];

let lastReveal = 0;
let openedTotals: unknown;

function Menu({ x, y, close }: { x: number; y: number; close: () => void }): JSX.Element {
  useLayoutEffect(() => {
    const listening = new AbortController();
    for (const type of ['click', 'keydown', 'blur']) window.addEventListener(type, close, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  return (
    <div
      class="menu popup"
      role="menu"
      style={{ left: Math.min(x, innerWidth - 200), top: Math.min(y, innerHeight - 130) }}
    >
      {MENU.map(([text, action]) => (
        <button key={text} role="menuitem" onClick={action}>
          {text}
        </button>
      ))}
    </div>
  );
}

function Header(): JSX.Element {
  const { files } = listing.value;
  return (
    <div class="bar">
      <Find />
      <ScopePicker />
      <button
        aria-pressed={showsLaneCounts.value}
        title="Show each slot's executions, over the whole trace"
        onClick={() => (showsLaneCounts.value = !showsLaneCounts.value)}
      >
        slots
      </button>
      {rowRange.value && <button onClick={() => copyRows('addresses')}>Copy {chosenRows.value.length}</button>}
      <span class="spacer" />
      <span class="dim clipped" title={files.join('\n')}>
        {files.map(fileName).join(', ')}
      </span>
      {files.length > 0 && <button onClick={() => host.copy(files.join('\n'))}>copy path</button>}
    </div>
  );
}

export function Listing(): JSX.Element {
  const { rows } = listing.value;
  const [menuAt, setMenuAt] = useState<{ x: number; y: number }>();
  const counted = showsLaneCounts.value ? lanes.value.slice(0, MAX_COUNTED_LANES) : [];
  const counts = useLoaded(async () => {
    const reply = counted.length ? await ask('laneCounts', { tracks: counted.map(({ id }) => id) }) : undefined;
    return reply && { stride: reply.labelCount, values: new Uint32Array(reply.binary.buffer) };
  }, [counted.length, loaded.value]);
  useSignalEffect(() => {
    // The selection can have moved while another tab was open, or before the list had a size.
    if (revealCount.value === lastReveal || !selectedRow.value || listingViewport.height.value === 0) return;
    lastReveal = revealCount.value;
    centreRow(listingViewport, selectedRow.value.index);
  });
  useSignalEffect(() => {
    // A listing opens at its costliest instruction, unless the user has been somewhere already.
    const whole = wholeTotals.value;
    if (whole === openedTotals || listingViewport.height.value === 0) return;
    openedTotals = whole;
    const hottest = listing.peek().rows.find(({ label }) => whole.of(label).latency === whole.highest.latency);
    if (hottest && listingViewport.scroll.peek() === 0 && !selectedRow.peek())
      centreRow(listingViewport, hottest.index);
  });
  if (rows.length === 0)
    return (
      <p class="nothing">
        {loaded.value === undefined ? 'Loading…' : 'There is no code to list. Any notes above the timeline say why.'}
      </p>
    );

  const heading = (
    <>
      <span class="address">addr</span>
      <span class="instruction">instruction</span>
      <CostHeadings />
      {counted.map((lane) => (
        <span key={lane.id} class="number lane-count" title={laneName(lane)}>
          {lane.name}
        </span>
      ))}
      <span class="line">source</span>
    </>
  );
  const renderRow = (index: number): JSX.Element | undefined => {
    const row = rows[index];
    return (
      row && (
        <ListingRow
          key={index}
          row={row}
          laneCounts={counted.map((_, lane) => counts?.values[lane * counts.stride + row.label] ?? 0)}
        />
      )
    );
  };
  const onContextMenu = (event: MouseEvent): void => {
    event.preventDefault();
    const index = (event.target as HTMLElement).closest<HTMLElement>('[data-index]')?.dataset.index;
    if (!rowRange.value && index) rowRange.value = { anchor: Number(index), head: Number(index) };
    setMenuAt({ x: event.clientX, y: event.clientY });
  };
  return (
    <div class="pane listing">
      <Header />
      <div class="with-strip" tabIndex={0} onKeyDown={onListingKey} onContextMenu={onContextMenu}>
        <VirtualList
          viewport={listingViewport}
          count={rows.length}
          heading={heading}
          row={renderRow}
          overlay={<Arrows />}
          style={{
            ...costWidths(totals.value.highest),
            minWidth: 720 + counted.length * LANE_COLUMN_PIXELS + (counted.length ? 200 : 0),
          }}
        />
        <HeatStrip />
      </div>
      {menuAt && <Menu {...menuAt} close={() => setMenuAt(undefined)} />}
    </div>
  );
}
