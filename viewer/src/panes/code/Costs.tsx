/** The cost columns that the listing and the source share. */
import { computed } from '@preact/signals';
import type { JSX } from 'preact';
import { clamp } from '../../clamp';
import { describeFrame } from '../../code/listing';
import { type Cost, COST_COLUMNS } from '../../code/totals';
import { formatNumber, formatShare, formatShort } from '../../format';
import { listing, totals } from '../../state/code';

export { ScopePicker } from './Scope';

const MEANINGS = {
  hits: 'Executions',
  latency: 'Cycles from first trying an instruction to its end',
  stall: 'The part of the latency before it could issue',
  idle: 'Cycles between the instruction before and this one',
};

const MAX_SOURCE_LETTERS = 48;

const sourceLetters = computed(() =>
  listing.value.rows.reduce((most, { frames: [frame] }) => Math.max(most, frame ? describeFrame(frame).length : 0), 0),
);

/** The style that makes the listing's columns of costs and of source lines just wide enough. */
export function costWidths({ hits, latency, idle }: Cost): Record<string, number> {
  return {
    '--hit-letters': Math.max(formatNumber(hits).length, 'hits'.length),
    '--cost-letters': Math.max(formatNumber(Math.max(latency, idle)).length, 'latency'.length),
    '--source-letters': clamp(sourceLetters.value, 'source'.length, MAX_SOURCE_LETTERS),
  };
}

export function CostHeadings(): JSX.Element {
  return (
    <>
      {COST_COLUMNS.map((column) => (
        <span key={column} class={`number cost ${column}`} title={MEANINGS[column]}>
          {column}
        </span>
      ))}
    </>
  );
}

/** The three columns of cycles share a scale, so that their heat can be compared. */
export function CostCells({ cost, highest, isShort }: { cost: Cost; highest: Cost; isShort?: boolean }): JSX.Element {
  const mostCycles = Math.max(highest.latency, highest.idle);
  return (
    <>
      {COST_COLUMNS.map((column) => {
        const value = cost[column];
        const heat = Math.max(value, 0) / (column === 'hits' ? highest.hits : mostCycles) || 0;
        const perHit = column === 'hits' ? '' : `, ${formatNumber(value / cost.hits)} per hit`;
        return (
          <span
            key={column}
            class={`number cost ${column}`}
            style={{ '--share': Math.sqrt(heat) }}
            title={
              value
                ? `${formatNumber(value)}: ${formatShare(value, totals.value.sum[column])} of all ${column}${perHit}`
                : undefined
            }
          >
            {value ? (isShort ? formatShort : formatNumber)(value) : ''}
          </span>
        );
      })}
    </>
  );
}
