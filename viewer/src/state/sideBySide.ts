/** What the section "Side by side" shows, and the way there from a line that names the baseline. */
import { batch, signal } from '@preact/signals';
import { activeTab, REPORT_TAB } from './panes';
import { section } from './report';
import { onNewView } from './trace';

export const ALIGNED_SECTION = 'aligned';

/** Undefined: the last baseline. */
export const alignedVersion = signal<number | undefined>(undefined);
export const foldsUnchanged = signal(false);
/** Lines that differ only in their registers count as unchanged. */
export const ignoresRegisters = signal(false);
/** The first lines of the folds that the user has opened. */
export const openedFolds = signal<readonly number[]>([]);
export const currentLine = signal<number | undefined>(undefined);
/** The row at the top, with the share of it that is scrolled away. Undefined: the main loop is yet to be found. */
export const topRow = signal<number | undefined>(undefined);
/** A row of the baseline whose line is yet to be shown. */
export const wantedRow = signal<number | undefined>(undefined);

function forgetLines(): void {
  openedFolds.value = [];
  currentLine.value = undefined;
  topRow.value = undefined;
  wantedRow.value = undefined;
}

export function chooseVersion(version: number | undefined): void {
  if (version === alignedVersion.peek()) return;
  batch(() => {
    alignedVersion.value = version;
    forgetLines();
  });
}

export function showInBaseline(row: number | undefined, version?: number): void {
  batch(() => {
    chooseVersion(version);
    wantedRow.value = row;
    activeTab.value = REPORT_TAB;
    section.value = ALIGNED_SECTION;
  });
}

export function followSideBySide(): void {
  onNewView(() => {
    alignedVersion.value = undefined;
    forgetLines();
  });
  // A block of a report leads to a line here by a section such as "aligned?row=12&version=1".
  section.subscribe((key) => {
    if (!key.startsWith(`${ALIGNED_SECTION}?`)) return;
    const members = new URLSearchParams(key.slice(ALIGNED_SECTION.length));
    const numberOf = (name: string): number | undefined => (members.has(name) ? Number(members.get(name)) : undefined);
    showInBaseline(numberOf('row'), numberOf('version'));
  });
}
