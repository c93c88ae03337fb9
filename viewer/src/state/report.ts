/** Which report of the analyses is shown, and where its links lead. */
import { batch, computed, signal } from '@preact/signals';
import { ask, isStale } from '../protocol/client';
import { host } from '../protocol/host';
import { INSTRUCTIONS, type Link, type Slice, WAVES } from '../protocol/types';
import { activeTab, REPORT_TAB } from './panes';
import { revealTrack } from './rows';
import { jump, revealCount, selected, selectedLabel, selectLabel } from './selection';
import { onNewView, status, tracks } from './trace';
import { fit, measurement } from './view';

export const section = signal('findings');
/** Undefined: the main loop. */
export const chosenLoop = signal<number | undefined>(undefined);
/** The user has opened what a table of this section left out. */
export const showsAllRows = signal(false);

export function followReport(): void {
  section.subscribe(() => (showsAllRows.value = false));
  onNewView(() => (chosenLoop.value = undefined));
  const showDiff = (): void =>
    batch(() => {
      activeTab.value = REPORT_TAB;
      section.value = 'diff';
    });
  computed(() => status.value?.hasBaseline).subscribe((hasBaseline) => hasBaseline && !activeTab.peek() && showDiff());
  host.onChange = () => {
    isStale.value = true;
    showDiff();
  };
}

export async function analyse(): Promise<void> {
  await ask('analyse', {});
  isStale.value = true;
}

type LinkPlace = NonNullable<Link['place']>;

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

/** Measures the place and fits it. Selects the instruction's execution there, or without an instruction the wave. */
export async function follow({ label, place }: Link): Promise<void> {
  if (!place) return label === undefined ? undefined : selectLabel(label, false);
  const { track, from, to } = place;
  const execution = label === undefined ? undefined : await executionAt(label, place);
  const slice = execution ?? (await waveAt(place));
  const starts = execution ? [execution, ...(execution.waitsFor ?? [])].map(({ start }) => start) : [];
  jump(() => {
    measurement.value = { from, to };
    fit({ from: Math.min(from, ...starts), to });
    selected.value = slice;
    selectedLabel.value = label;
    revealCount.value++;
    if (track !== undefined) revealTrack(track);
  });
}
