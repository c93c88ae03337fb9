/** The view as text, for the URL or the editor's state, and back. */
import { batch, effect, type Signal, untracked } from '@preact/signals';
import { ask } from '../protocol/client';
import { host } from '../protocol/host';
import { findOptions, highlight, listingScroll, scopeKind } from './code';
import { activeTab, chosenTable, showsSide } from './panes';
import { chosenThreads, isBottomUp, onlyRunning } from './profile';
import type { Range } from './range';
import { section } from './report';
import { folds } from './rows';
import { laneFilter, selected, selectedLabel } from './selection';
import { loaded, selectView, status, tracks } from './trace';
import { chosenRange, measurement, scrollTop } from './view';

const SAVE_DELAY_MS = 180;

/** One member of the text. An empty value is left out. */
interface Field {
  write(): string;
  read(text: string): void;
}

const numbers = (text: string): number[] => text.split('_').map(Number).filter(Number.isFinite);

function rangeField(range: Signal<Range | undefined>): Field {
  return {
    write: () => (range.value ? `${Math.round(range.value.from)}_${Math.round(range.value.to)}` : ''),
    read(text) {
      const [from, to] = numbers(text);
      range.value = from !== undefined && to !== undefined && from <= to ? { from, to } : undefined;
    },
  };
}

function scrollField(scroll: Signal<number>): Field {
  return {
    write: () => String(Math.round(scroll.value) || ''),
    read: (text) => (scroll.value = numbers(text)[0] ?? 0),
  };
}

function flagField(flag: Signal<boolean>): Field {
  return { write: () => (flag.value ? 'on' : ''), read: (text) => (flag.value = text === 'on') };
}

/** Ids depend on which thread came first, so a track goes by its place and name. */
function trackKey(id: number | undefined): string {
  const track = tracks.value[id ?? -1];
  return track ? `${track.order.replace(/^0+/, '')}-${track.name}` : '';
}

const trackWithKey = (key: string): number | undefined => tracks.value.find(({ id }) => trackKey(id) === key)?.id;

function foldField(isFolded: boolean): Field {
  return {
    write: () =>
      [...folds.value]
        .flatMap(([group, fold]) => (fold === isFolded ? [group] : []))
        .slice(-50)
        .join('|'),
    read(text) {
      const others = [...folds.value].filter(([, fold]) => fold !== isFolded);
      folds.value = new Map([...others, ...(text ? text.split('|') : []).map((group) => [group, isFolded] as const)]);
    },
  };
}

async function restoreSelection(text: string): Promise<void> {
  const [level = 0, index = 0] = numbers(text);
  const track = trackWithKey(text.split('_').slice(2).join('_'));
  const slice = track === undefined ? undefined : (await ask('slice', { track, level, index }))?.slice;
  selected.value = slice;
  selectedLabel.value = slice?.label;
}

const fields: Record<string, Field> = {
  range: rangeField(chosenRange),
  measure: rangeField(measurement),
  select: {
    write: () =>
      selected.value ? `${selected.value.level}_${selected.value.index}_${trackKey(selected.value.track)}` : '',
    read: (text) => void restoreSelection(text),
  },
  open: foldField(false),
  fold: foldField(true),
  top: scrollField(scrollTop),
  // Without a place of its own, the listing stays where it opened: at its hottest row.
  code: {
    ...scrollField(listingScroll),
    read: (text) => (listingScroll.value = numbers(text)[0] || listingScroll.value),
  },
  tab: { write: () => activeTab.value, read: (text) => (activeTab.value = text) },
  table: { write: () => chosenTable.value, read: (text) => (chosenTable.value = text) },
  threads: {
    write: () => chosenThreads.value.join('_'),
    read: (text) => (chosenThreads.value = text ? numbers(text) : []),
  },
  running: flagField(onlyRunning),
  inverted: flagField(isBottomUp),
  section: {
    write: () => (section.value === 'findings' ? '' : section.value),
    read: (text) => (section.value = text || 'findings'),
  },
  side: { write: () => (showsSide.value ? '' : 'off'), read: (text) => (showsSide.value = text !== 'off') },
  lane: { write: () => trackKey(laneFilter.value), read: (text) => (laneFilter.value = trackWithKey(text)) },
  scope: {
    write: () => (scopeKind.value === 'all' ? '' : scopeKind.value),
    read: (text) => (scopeKind.value = text === 'range' || text === 'wave' ? text : 'all'),
  },
  register: {
    write: () => (highlight.value ? `${highlight.value.row}_${highlight.value.token}` : ''),
    read(text) {
      const [, row, token] = /^(\d+)_(.+)$/.exec(text) ?? [];
      highlight.value = token ? { row: Number(row), token } : undefined;
    },
  },
  find: { write: () => findOptions.value.text, read: (text) => (findOptions.value = { ...findOptions.value, text }) },
};

function write(): string {
  const members = Object.entries(fields).map(([name, field]) => [name, field.write()]);
  const view = status.value && status.value.views.length > 1 ? String(status.value.view) : '';
  return new URLSearchParams([['view', view], ...members].filter(([, value]) => value)).toString();
}

export function followLocation(): void {
  /** What is still to be restored. It waits for its view to load, and nothing is saved meanwhile. */
  let pending: URLSearchParams | undefined;
  let hasAskedForView = false;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function restore(): void {
    const [current, saved] = [status.value, pending];
    if (!current || !saved) return;
    const view = Number(saved.get('view') ?? current.view);
    if (view !== current.view && current.views[view] !== undefined) {
      if (!hasAskedForView) void selectView(view);
      hasAskedForView = true;
    } else if (loaded.value !== undefined) {
      pending = undefined;
      untracked(() =>
        batch(() => Object.entries(fields).forEach(([name, field]) => field.read(saved.get(name) ?? ''))),
      );
    }
  }

  function load(): void {
    clearTimeout(timer);
    const text = host.loadLocation();
    pending = text ? new URLSearchParams(text) : undefined;
    hasAskedForView = false;
    restore();
  }

  load();
  window.addEventListener('hashchange', load);
  effect(restore);
  effect(() => {
    const text = write();
    clearTimeout(timer);
    if (!pending) timer = setTimeout(() => host.saveLocation(text), SAVE_DELAY_MS);
  });
}
