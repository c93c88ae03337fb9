import { batch, effect, untracked } from '@preact/signals';
import { ask } from '../../protocol/client';
import { OCCURRENCE_COLUMNS, WAVES } from '../../protocol/types';
import { hasTotals, listing, selectedRow, tintedLine } from '../code';
import { isScrollCurrent, occurrenceOrder, occurrenceScroll, scrolledFor } from '../occurrences';
import { keptWave, scopeKind, scopeWave } from '../scope';
import { laneFilter, moveCount, selected, selectedLabel } from '../selected';
import { chosenSource, restoreSourceScroll, showSource, sourceScroll, wantedLine, withInlined } from '../sources';
import { inTurn } from '../turns';
import { type Field, numbers, trackKey, trackWithKey } from './field';

async function restoreSelection(text: string): Promise<void> {
  const [level = 0, index = 0] = numbers(text);
  const track = trackWithKey(text.split('_').slice(2).join('_'));
  const slice = track === undefined ? undefined : (await ask('slice', { track, level, index }))?.slice;
  batch(() => {
    selected.value = slice;
    selectedLabel.value = slice?.label;
  });
}

/** Labels depend on which thread came first, so a row goes by its place in the listing, which is yet to come. */
function restoreRow(index: number): void {
  const moves = moveCount.peek();
  effect(function (this: { dispose: () => void }) {
    if (!hasTotals.value) return;
    this.dispose();
    const label = listing.peek().rows[index]?.label ?? -1;
    if (label >= 0 && moves === moveCount.peek()) untracked(() => (selectedLabel.value = label));
  });
}

/** A wave that this trace does not have leaves the scope without one. */
async function restoreWave(text: string): Promise<void> {
  const [wave = 0] = numbers(text);
  const track = trackWithKey(text.slice(text.indexOf('_') + 1));
  const slice = track === undefined ? undefined : (await ask('slice', { track, level: WAVES, index: wave }))?.slice;
  keptWave.value = slice?.wave === undefined ? undefined : { track: slice.track, wave: slice.wave };
}

const scopeFields: Record<string, Field> = {
  select: {
    write: () =>
      selected.value ? `${selected.value.level}_${selected.value.index}_${trackKey(selected.value.track)}` : '',
    read: (text) => void inTurn(() => restoreSelection(text)),
  },
  row: {
    write: () => (selectedRow.value && !selected.value ? String(selectedRow.value.index) : ''),
    read: (text) => text && void inTurn(() => restoreRow(Number(text))),
  },
  scope: {
    write: () => (scopeKind.value === 'all' ? '' : scopeKind.value),
    read: (text) => (scopeKind.value = text === 'range' || text === 'wave' ? text : 'all'),
  },
  wave: {
    write: () => (scopeWave.value ? `${scopeWave.value.wave}_${trackKey(scopeWave.value.track)}` : ''),
    read: (text) => void inTurn(() => restoreWave(text)),
  },
};

const occurrenceFields: Record<string, Field> = {
  lane: { write: () => trackKey(laneFilter.value), read: (text) => (laneFilter.value = trackWithKey(text)) },
  runsBy: {
    write: () => `${occurrenceOrder.value.descending ? '-' : ''}${occurrenceOrder.value.sort ?? ''}`,
    read(text) {
      const sort = OCCURRENCE_COLUMNS.find((column) => text === column || text === `-${column}`);
      occurrenceOrder.value = { sort, descending: sort !== undefined && text.startsWith('-') };
    },
  },
  // Also the top is a place of its own, where the selected execution is further down.
  runsTop: {
    write: () => (selectedRow.value && isScrollCurrent.value ? String(Math.round(occurrenceScroll.value)) : ''),
    read(text) {
      occurrenceScroll.value = Math.max(numbers(text)[0] ?? 0, 0);
      scrolledFor.value = { key: text ? undefined : '', moves: moveCount.peek() };
    },
  },
};

const hasSourcePlace = (): boolean =>
  wantedLine.value === undefined && (chosenSource.value !== undefined || sourceScroll.value > 0);

const sourceFields: Record<string, Field> = {
  file: {
    write: () => (chosenSource.value ? `${chosenSource.value.depth ?? ''}_${chosenSource.value.path}` : ''),
    read(text) {
      const [, depth, path] = /^(\d*)_(.+)$/.exec(text) ?? [];
      if (path) showSource(path, depth ? Number(depth) : undefined);
    },
  },
  // Without a place of its own, the source stays where it opened: at its costliest line.
  fileTop: {
    write: () => (hasSourcePlace() ? String(Math.round(sourceScroll.value)) : ''),
    read: (text) => restoreSourceScroll(text ? numbers(text)[0] : undefined),
  },
  inlined: { write: () => (withInlined.value ? '' : 'off'), read: (text) => (withInlined.value = text !== 'off') },
  line: {
    write: () => (tintedLine.value ? `${tintedLine.value.line}_${tintedLine.value.file}` : ''),
    read(text) {
      const [, line, file] = /^(\d+)_(.+)$/.exec(text) ?? [];
      tintedLine.value = file ? { file, line: Number(line) } : undefined;
    },
  },
};

export const selectionFields: Record<string, Field> = { ...scopeFields, ...occurrenceFields, ...sourceFields };
