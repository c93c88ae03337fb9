/** Which panes are open, and how large. */
import { signal } from '@preact/signals';

/** A tab's title; the first tab shows if none has it. */
export const activeTab = signal('');
export const showsSide = signal(true);
/** Beside a profile. A trace with code always has its source there, and any other the details. */
export const sidePane = signal<'details' | 'source'>('details');
/** The title of the table that shows where there are too many for a tab each. */
export const chosenTable = signal('');
/** Undefined: a share of the window. */
export const sideWidth = signal<number | undefined>(undefined);
export const lowerHeight = signal<number | undefined>(undefined);
export const openSheet = signal<'keys' | 'colors' | undefined>(undefined);
