/** Following a link of a report to the timeline and the listing. */
import { computed, signal } from '@preact/signals';
import { ask } from '../protocol/client';
import { INSTRUCTIONS, type Link, type Slice, WAVES } from '../protocol/types';
import { pickedRow } from './pickedRow';
import type { Range } from './range';
import { revealTrack } from './rows';
import { jump, keepInHistory, revealCount, selected, selectedLabel, selectLabel } from './selection';
import { tracks } from './trace';
import { inTurn } from './turns';
import { fit, measurement } from './view';

type LinkPlace = NonNullable<Link['place']>;

const lastFollowed = signal<{ track: number | undefined; range: Range } | undefined>(undefined);
keepInHistory(lastFollowed);

/** That of the selection, or of the picked row, or else that of the link whose place is still measured. */
export const markedTrack = computed(() => {
  const row = pickedRow.value;
  if (row && !selected.value) return row.place?.track ?? row.track;
  const followed = lastFollowed.value;
  return selected.value?.track ?? (followed?.range === measurement.value ? followed?.track : undefined);
});

async function sliceAt(track: number, level: number, time: number): Promise<Slice | undefined> {
  return (await ask('hit', { track, level, time, reach: 0, subRow: 0 }))?.slice;
}

/** The execution that a wait at the place's end waited for, or else the last one that starts in or before the place. */
async function executionAt(label: number, { track, to }: LinkPlace): Promise<Slice | undefined> {
  const latest = { track, level: INSTRUCTIONS, from: { start: to - 1 }, backwards: true };
  const ending = track === undefined ? undefined : await sliceAt(track, INSTRUCTIONS, to - 1);
  // With loads of several iterations in flight, the one that was waited for is not the latest.
  const awaited = ending?.waitsFor?.filter((link) => link.label === label).pop();
  if (!awaited) return (await ask('find', { ...latest, label }))?.slice;
  return (await ask('slice', { track: awaited.track, level: awaited.level, index: awaited.index }))?.slice;
}

async function waveAt({ track, to }: LinkPlace): Promise<Slice | undefined> {
  if (track === undefined || tracks.value[track]?.kind !== 'lane') return undefined;
  return sliceAt(track, WAVES, to - 1);
}

async function showPlace(place: LinkPlace, label: number | undefined): Promise<void> {
  const { track, from, to } = place;
  const execution = label === undefined ? undefined : await executionAt(label, place);
  const slice = execution ?? (await waveAt(place));
  const starts = execution ? [execution, ...(execution.waitsFor ?? [])].map(({ start }) => start) : [];
  jump(() => {
    measurement.value = { from, to };
    lastFollowed.value = { track, range: measurement.value };
    fit({ from: Math.min(from, ...starts), to });
    pickedRow.value = undefined;
    selected.value = slice;
    selectedLabel.value = label;
    revealCount.value++;
    if (track !== undefined) revealTrack(track);
  });
}

/** Measures the place and fits it. Selects the instruction's execution there, or without an instruction the wave. */
export async function follow({ label, place }: Link): Promise<void> {
  if (place) await inTurn(() => showPlace(place, label));
  else if (label !== undefined) await selectLabel(label, false);
}
