/** What lies beside the listing's rows: arrows on the left, and the heat strip on the right. */
import { computed } from '@preact/signals';
import type { JSX } from 'preact';
import { clamp } from '../../clamp';
import { layOutBranches } from '../../code/branches';
import { fillSharp, ink, prepare } from '../../drawing/canvas';
import { found, listing, selectedRow, totals, wholeTotals } from '../../state/code';
import { valueMarks } from '../../state/registers';
import { selected } from '../../state/selection';
import { classes, drag, useCanvas } from '../parts/hooks';
import { centreRow, ROW_HEIGHT, visibleRange } from '../parts/VirtualList';
import { listingViewport } from './listingView';

const GUTTER_WIDTH = 38;
const COLUMN_STEP = 5;
const STRIP_WIDTH = 12;
const LEAST_SHOWN_SHARE = 0.005;

const branches = computed(() => layOutBranches(listing.value.rows));

interface ArrowProps {
  from: number;
  to: number;
  x: number;
  class: string;
}

function Arrow({ from, to, x, class: name }: ArrowProps): JSX.Element | null {
  const { first, end } = visibleRange(listingViewport, listing.value.rows.length);
  if (Math.max(from, to) < first || Math.min(from, to) >= end) return null;
  const y = (row: number): number => (clamp(row, first - 2, end + 2) - first) * ROW_HEIGHT + ROW_HEIGHT / 2 + 0.5;
  const right = GUTTER_WIDTH - 2;
  return (
    <path
      class={name}
      data-target={listing.value.rows[to]?.address}
      d={`M${right},${y(from)}H${x + 0.5}V${y(to)}H${right}m-4,-3l4,3l-4,3`}
    />
  );
}

export function Arrows(): JSX.Element {
  const wait = selectedRow.value;
  const links = new Map(
    selected.value?.waitsFor?.map((link) => [listing.value.byLabel.get(link.label)?.index ?? 0, link]),
  );
  const hasRun = (row: number): boolean => wholeTotals.value.of(listing.value.rows[row]?.label ?? -1).hits > 0;
  const { first, end } = visibleRange(listingViewport, listing.value.rows.length);
  const near = branches.value.filter(({ from, to }) => Math.max(from, to) >= first && Math.min(from, to) < end);
  return (
    <svg class="arrows" width={GUTTER_WIDTH} height={(end - first) * ROW_HEIGHT}>
      {near.map(
        ({ from, to, column }) =>
          (hasRun(from) || from === wait?.index) && (
            <Arrow
              key={from}
              from={from}
              to={to}
              x={18 - column * COLUMN_STEP}
              class={classes('branch', (from === wait?.index || to === wait?.index) && 'current')}
            />
          ),
      )}
      {wait &&
        [...links].map(([to, link]) => (
          <Arrow
            key={`wait ${to}`}
            from={wait.index}
            to={to}
            x={25}
            class={classes('wait', !link.certain && 'unsure')}
          />
        ))}
    </svg>
  );
}

function drawHeat(canvas: HTMLCanvasElement): void {
  const height = Math.floor(listingViewport.height.value) + ROW_HEIGHT;
  const context = prepare(canvas, STRIP_WIDTH, height);
  const { rows } = listing.value;
  if (!context) return;
  const step = Math.min(height / rows.length, ROW_HEIGHT);
  const mark = (row: number, left: number, right: number): void =>
    fillSharp(context, left, row * step, right, Math.max((row + 1) * step, row * step + 2));
  context.fillStyle = ink.value.heat;
  for (const { index, label } of rows) {
    const share = totals.value.of(label).latency / totals.value.highest.latency;
    if (share > LEAST_SHOWN_SHARE) mark(index, 0, Math.sqrt(share) * STRIP_WIDTH);
  }
  context.fillStyle = ink.value.found;
  for (const row of found.value.rows) mark(row, STRIP_WIDTH - 4, STRIP_WIDTH);
  context.fillStyle = ink.value.text;
  for (const label of valueMarks.value.keys()) mark(listing.value.byLabel.get(label)?.index ?? 0, 4, 8);
  context.fillStyle = ink.value.accent;
  if (selectedRow.value) mark(selectedRow.value.index, 0, STRIP_WIDTH);
}

export function HeatStrip(): JSX.Element {
  const canvas = useCanvas(drawHeat);
  const scrollTo = (event: PointerEvent): void => {
    const box = canvas.current?.getBoundingClientRect();
    if (box) centreRow(listingViewport, ((event.clientY - box.top) / box.height) * listing.value.rows.length);
  };
  const onPointerDown = (event: PointerEvent): void => {
    scrollTo(event);
    drag(scrollTo);
  };
  return (
    <canvas ref={canvas} class="heat-strip" title="Latency over the whole listing" onPointerDown={onPointerDown} />
  );
}
