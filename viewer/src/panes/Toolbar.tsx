import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { formatDuration, formatNumber, formatTime } from '../format';
import { ask } from '../protocol/client';
import type { Status } from '../protocol/types';
import { openSheet } from '../state/panes';
import { spanOf } from '../state/range';
import {
  canGoBack,
  canGoForward,
  fitSelection,
  searchStart,
  selected,
  selectFound,
  showWhole,
  travel,
} from '../state/selection';
import { colors, styles } from '../state/stored';
import { showsTileMap } from '../state/tileMap';
import { selectView, unit } from '../state/trace';
import { measurement, range } from '../state/view';
import { classes } from './hooks';

const MAX_OPTION_LENGTH = 140;

function ViewPicker({ status }: { status: Status }): JSX.Element {
  const title = status.title || status.path;
  if (status.views.length < 2) return <h1 title={`${title}\n${status.path}`}>{title}</h1>;
  const nameOf = (name: string | null, view: number): string =>
    view === status.view && status.title ? status.title : (name ?? `View ${view + 1}`);
  return (
    <select
      class="view-picker"
      aria-label="View"
      title={`${title}\n${status.path}`}
      value={status.view}
      onChange={({ currentTarget }) => {
        void selectView(Number(currentTarget.value));
        currentTarget.blur();
      }}
    >
      {status.views.map((name, view) => (
        <option key={view} value={view}>
          {nameOf(name, view).slice(0, MAX_OPTION_LENGTH)}
        </option>
      ))}
    </select>
  );
}

function ShownRange(): JSX.Element {
  const step = spanOf(range.value) / 1000;
  const [from, to] = [range.value.from, range.value.to].map((time) =>
    formatTime(time, unit.value, step, range.value.to),
  );
  return (
    <span class="dim shown-range">
      {from} – {to} ({formatDuration(spanOf(range.value), unit.value)})
    </span>
  );
}

function Search(): JSX.Element {
  const [isMissing, setMissing] = useState(false);
  async function onKeyDown({
    key,
    shiftKey: backwards,
    currentTarget,
  }: JSX.TargetedKeyboardEvent<HTMLInputElement>): Promise<void> {
    const text = currentTarget.value.trim();
    if (key === 'Escape') currentTarget.blur();
    if (key === 'Enter' && text)
      setMissing(!(await selectFound({ text, from: searchStart(backwards), backwards, wraps: true })));
  }
  return (
    <input
      type="search"
      name="search"
      class={classes(isMissing && 'bad')}
      placeholder="Search timeline  /"
      title="Enter finds the next slice with this text, Shift+Enter the previous"
      onInput={() => setMissing(false)}
      onKeyDown={(event) => void onKeyDown(event)}
    />
  );
}

function Legend(): JSX.Element {
  return (
    <div class="legend">
      {styles.value.map(
        ({ name, inLegend, isUsed, isStall }, index) =>
          inLegend &&
          isUsed && (
            <span key={name}>
              <i class={classes('swatch', isStall && 'line')} style={{ background: colors.value[index] }} />
              {name}
            </span>
          ),
      )}
    </div>
  );
}

function Navigation(): JSX.Element {
  const toggle = (sheet: 'keys' | 'colors') => () => (openSheet.value = openSheet.value === sheet ? undefined : sheet);
  return (
    <>
      <button aria-label="Back" title="Back  [" disabled={!canGoBack.value} onClick={() => travel(true)}>
        ←
      </button>
      <button aria-label="Forward" title="Forward  ]" disabled={!canGoForward.value} onClick={() => travel(false)}>
        →
      </button>
      <button
        title="Fit the measurement or the selection  F"
        disabled={!selected.value && !measurement.value}
        onClick={fitSelection}
      >
        Fit
      </button>
      <button title="Show the whole trace  0" onClick={showWhole}>
        All
      </button>
      <button onClick={toggle('colors')}>Colors</button>
      <button aria-label="Keys" title="Keys  ?" onClick={toggle('keys')}>
        ?
      </button>
    </>
  );
}

export function Toolbar({ status }: { status: Status }): JSX.Element {
  const facts = status.facts.map(([name, value]) =>
    `${/^\d+$/.test(value) ? formatNumber(Number(value)) : value} ${name}`.trim(),
  );
  return (
    <header>
      <div class="bar">
        <ViewPicker status={status} />
        <span class="dim view-facts" title={facts.join('\n')}>
          {facts.join(' · ')}
        </span>
        {status.state === 'loading' && (
          <span class="loading">
            <progress
              max={status.total || undefined}
              value={status.total ? status.done : undefined}
              aria-label="Loading"
            />
            <button onClick={() => void ask('cancel', {})}>Cancel</button>
          </span>
        )}
        <span class="spacer" />
        <Search />
        {status.hasTileMap && (
          <button aria-pressed={showsTileMap.value} onClick={() => (showsTileMap.value = !showsTileMap.value)}>
            Map
          </button>
        )}
        <Navigation />
      </div>
      <div class="bar second">
        <Legend />
        <span class="spacer" />
        <ShownRange />
      </div>
    </header>
  );
}
