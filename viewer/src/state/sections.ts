/** What each section of the Explain tab keeps while another one, or another tab, is shown. */
import { signal } from '@preact/signals';
import { section } from './report';
import { onNewView } from './trace';

/** In pixels, by the section's key. */
export const sectionScrolls = signal<ReadonlyMap<string, number>>(new Map());
/** The keys of the sections in which the user has opened what the tables left out. */
export const wholeSections = signal<readonly string[]>([]);

export function setSectionScroll(key: string, pixels: number): void {
  sectionScrolls.value = new Map(sectionScrolls.peek()).set(key, pixels);
}

export function showWholeSection(): void {
  wholeSections.value = [...new Set([...wholeSections.value, section.value])];
}

export function followSections(): void {
  onNewView(() => {
    sectionScrolls.value = new Map();
    wholeSections.value = [];
  });
}
