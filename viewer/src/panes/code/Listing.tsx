import { useSignalEffect } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { fileName } from '../../code/listing';
import { ask } from '../../protocol/client';
import { host } from '../../protocol/host';
import { listing, rowRange, selectedRow, showsLaneCounts, totals, wholeTotals } from '../../state/code';
import { laneName, lanes } from '../../state/lanes';
import { wholeName } from '../../state/scope';
import { revealCount } from '../../state/selection';
import { sourceFiles } from '../../state/sources';
import { loaded } from '../../state/trace';
import { classes, useLoaded } from '../parts/hooks';
import { centreRow, type RowAttributes, VirtualList } from '../parts/VirtualList';
import { CostHeadings, costWidths, ScopePicker } from './Costs';
import { Find } from './Find';
import { Arrows, HeatStrip } from './Gutter';
import { ListingMenu } from './ListingMenu';
import { ListingRow } from './ListingRow';
import {
  aimMenuAt,
  chosenRows,
  copyRows,
  listingCursor,
  listingGrid,
  listingViewport,
  onListingKey,
} from './listingView';
import { LiveHeadings } from './LiveColumns';
import { hideCard, RowCard } from './RowCard';
import { ValueBar } from './ValueBar';

const RIGHT_BUTTON = 2;
const MAX_COUNTED_LANES = 64;
const LANE_COLUMN_PIXELS = 64;
/** For the other columns, once those of the slots make the list scroll sideways. */
const PIXELS_BESIDE_LANES = 920;

let lastReveal = 0;
let openedTotals: unknown;

function Header(): JSX.Element {
  const { files } = listing.value;
  return (
    <div class="bar">
      <Find />
      <ScopePicker />
      <button
        aria-pressed={showsLaneCounts.value}
        title={`Show each slot's executions, over the ${wholeName.value}`}
        onClick={() => (showsLaneCounts.value = !showsLaneCounts.value)}
      >
        slots
      </button>
      {rowRange.value && <button onClick={() => copyRows('addresses')}>Copy {chosenRows.value.length}</button>}
      <span class="spacer" />
      <span class="dim clipped code-files" title={files.join('\n')}>
        {files.map(fileName).join(', ')}
      </span>
      {files.length > 0 && (
        <button class="copy-path" onClick={() => host.copy(files.join('\n'))}>
          copy path
        </button>
      )}
    </div>
  );
}

/** Keeps in sight the row that the user is concerned with. */
function useRevealing(): void {
  // The next list may have another height, and must not be centred by this one's.
  useLayoutEffect(() => () => (listingViewport.height.value = 0), []);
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
  useSignalEffect(() => {
    if (selectedRow.value) listingCursor.value = selectedRow.value.index;
  });
}

export function Listing(): JSX.Element {
  const { rows } = listing.value;
  const [menuAt, setMenuAt] = useState<{ x: number; y: number }>();
  const counted = showsLaneCounts.value ? lanes.value.slice(0, MAX_COUNTED_LANES) : [];
  const counts = useLoaded(async () => {
    const reply = counted.length ? await ask('laneCounts', { tracks: counted.map(({ id }) => id) }) : undefined;
    return reply && { stride: reply.labelCount, values: new Uint32Array(reply.binary.buffer) };
  }, [counted.length, loaded.value]);
  useRevealing();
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
      <LiveHeadings />
      <CostHeadings />
      {counted.map((lane) => (
        <span key={lane.id} class="number lane-count" title={laneName(lane)}>
          {lane.name}
        </span>
      ))}
      <span class="line">source</span>
    </>
  );
  const renderRow = (index: number, attributes: RowAttributes): JSX.Element | undefined => {
    const row = rows[index];
    return (
      row && (
        <ListingRow
          key={index}
          row={row}
          attributes={attributes}
          laneCounts={counted.map((_, lane) => counts?.values[lane * counts.stride + row.label] ?? 0)}
        />
      )
    );
  };
  const onContextMenu = (event: MouseEvent): void => {
    // From the keyboard, the event is at the list and not at a row.
    const target = event.target as HTMLElement;
    const row = target.closest<HTMLElement>('[data-index]') ?? target.querySelector<HTMLElement>('[data-cursor]');
    if (!row || (event.button === RIGHT_BUTTON && !row.contains(target))) return;
    event.preventDefault();
    aimMenuAt(Number(row.dataset.index));
    setMenuAt({ x: event.clientX, y: event.clientY });
  };
  return (
    <>
      <div
        class={classes(
          'pane listing',
          counted.length > 0 && 'with-lanes',
          sourceFiles.value.length === 0 && 'without-source',
        )}
      >
        <Header />
        <div class="listing-body" onKeyDownCapture={onListingKey}>
          <div class="with-strip" onContextMenu={onContextMenu} onScrollCapture={hideCard}>
            <VirtualList
              viewport={listingViewport}
              count={rows.length}
              heading={heading}
              row={renderRow}
              grid={listingGrid}
              overlay={<Arrows />}
              style={{
                ...costWidths(totals.value.highest),
                minWidth: counted.length ? PIXELS_BESIDE_LANES + counted.length * LANE_COLUMN_PIXELS : undefined,
              }}
            />
            <HeatStrip />
          </div>
          <ValueBar />
        </div>
      </div>
      {/* A size container would place these two against itself, and not against the window. */}
      <RowCard />
      {menuAt && <ListingMenu {...menuAt} close={() => setMenuAt(undefined)} />}
    </>
  );
}
