/** Which panes are open, and how large. */
import { signal } from '@preact/signals';

/** A tab's title; the first tab shows if none has it. */
export const activeTab = signal('');
export const showsSide = signal(true);
/** Undefined: a share of the window. */
export const sideWidth = signal<number | undefined>(undefined);
export const lowerHeight = signal<number | undefined>(undefined);
export const openSheet = signal<'keys' | 'colors' | undefined>(undefined);
