/** Which report of the analyses is shown. */
import { batch, computed, signal } from '@preact/signals';
import { ask, isStale } from '../protocol/client';
import { host } from '../protocol/host';
import { activeTab, REPORT_TAB } from './panes';
import { onNewView, status } from './trace';

export const section = signal('findings');
/** Undefined: the main loop. */
export const chosenLoop = signal<number | undefined>(undefined);

export function followReport(): void {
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
