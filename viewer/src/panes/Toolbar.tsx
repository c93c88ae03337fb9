import { computed } from '@preact/signals';
import type { JSX } from 'preact';
import { formatDuration, formatNumber, formatTime } from '../format';
import { ask } from '../protocol/client';
import type { Status } from '../protocol/types';
import { coloring, knowsCauses } from '../state/coloring';
import { openSheet } from '../state/panes';
import { spanOf } from '../state/range';
import { analyse } from '../state/report';
import { canGoBack, canGoForward, fitSelection, selected, showWhole, travel } from '../state/selection';
import { showsTileMap } from '../state/tileMap';
import { selectView, tracks, unit } from '../state/trace';
import { measurement, range } from '../state/view';
import { Legend } from './timeline/Legend';
import { Search } from './timeline/Search';

const MAX_OPTION_LENGTH = 140;

const hasLanes = computed(() => tracks.value.some(({ kind }) => kind === 'lane'));
const lacksCauses = computed(() => coloring.value === 'cause' && hasLanes.value && !knowsCauses.value);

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
      onChange={({ currentTarget }) => void selectView(Number(currentTarget.value))}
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

function ColoringSwitch(): JSX.Element {
  return (
    <span class="coloring" role="group" aria-label="Colour the waves by">
      <button
        aria-pressed={coloring.value === 'category'}
        title="Colour the waves by their instructions' categories  B"
        onClick={() => (coloring.value = 'category')}
      >
        Category
      </button>
      <button
        aria-pressed={coloring.value === 'cause'}
        title="Colour the waves by what their time went to, as in the budget  B"
        onClick={() => (coloring.value = 'cause')}
      >
        Cause
      </button>
    </span>
  );
}

function CauseNote({ status }: { status: Status }): JSX.Element | null {
  if (!lacksCauses.value) return null;
  if (status.isAnalysed) return <span class="caution needs-analyses">The analyses have no causes to show.</span>;
  return (
    <span class="caution needs-analyses">
      Causes need the analyses; until then these are categories.{' '}
      {status.state === 'done' && <button onClick={() => void analyse()}>Analyse</button>}
    </span>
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
        {hasLanes.value && <ColoringSwitch />}
        <Search />
        {status.hasTileMap && (
          <button aria-pressed={showsTileMap.value} onClick={() => (showsTileMap.value = !showsTileMap.value)}>
            Map
          </button>
        )}
        <Navigation />
      </div>
      <Legend>
        {tracks.value.length > 0 && <ShownRange />}
        <CauseNote status={status} />
      </Legend>
    </header>
  );
}
