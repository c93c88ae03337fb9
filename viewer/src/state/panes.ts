/** Which panes are open, and how large. */
import { signal } from '@preact/signals';
import type { Status } from '../protocol/types';

export const OVERVIEW_TAB = 'Overview';
export const REPORT_TAB = 'Explain';
export const CALL_TREE_TAB = 'Call tree';
export const TABLES_TAB = 'Tables';

/** Tables share one tab if they are more, or if their titles together are longer. */
const MAX_TABLE_TABS = 6;
const MAX_TABLE_TAB_LETTERS = 70;

export function tablesShareTab(tables: Status['tables']): boolean {
  const letters = tables.reduce((sum, { title }) => sum + title.length, 0);
  return tables.length > MAX_TABLE_TABS || letters > MAX_TABLE_TAB_LETTERS;
}

/** A tab's title; the first tab shows if none has it. */
export const activeTab = signal('');
export const showsSide = signal(true);
/** Beside a profile. A trace with code always has its source there, and any other the details. */
export const sidePane = signal<'details' | 'source'>('details');
/** The pane beside the overview and Explain, or "none". Until the user chooses, one opens with the first selection. */
export const besideReport = signal('');
/** The title of the table that shows where there are too many for a tab each. */
export const chosenTable = signal('');
/** Undefined: a share of the window. */
export const sideWidth = signal<number | undefined>(undefined);
export const lowerHeight = signal<number | undefined>(undefined);
export const openSheet = signal<'keys' | 'colors' | undefined>(undefined);
