/** Which report of the analyses is shown, and where its links lead. */
import { batch, computed, signal } from '@preact/signals';
import { ask, isStale } from '../protocol/client';
import { host } from '../protocol/host';
import { INSTRUCTIONS, type Link } from '../protocol/types';
import { activeTab } from './panes';
import { revealTrack } from './rows';
import { jump, revealCount, selected, selectedLabel, selectLabel } from './selection';
import { onNewView, status } from './trace';
import { fit, measurement } from './view';

export const REPORT_TAB = 'Explain';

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

/** Measures the place and fits it, and selects the instruction's last execution that starts in or before it. */
export async function follow({ label, place }: Link): Promise<void> {
  if (!place) return label === undefined ? undefined : selectLabel(label, false);
  const { track, from, to } = place;
  const request = { label, track, level: INSTRUCTIONS, from: { start: to - 1 }, backwards: true };
  const slice = label === undefined ? undefined : (await ask('find', request))?.slice;
  jump(() => {
    measurement.value = { from, to };
    fit({ from: Math.min(from, slice?.start ?? from, ...(slice?.waitsFor ?? []).map(({ start }) => start)), to });
    selected.value = slice;
    selectedLabel.value = label;
    revealCount.value++;
    if (track !== undefined) revealTrack(track);
  });
}
