/** Whether lanes are coloured by their instructions' categories, or by what the time went to. */
import { computed, signal } from '@preact/signals';
import { CAUSES, INSTRUCTIONS, type Track } from '../protocol/types';
import { tracks } from './trace';

export const coloring = signal<'category' | 'cause'>('category');

const hasCauses = (track: Track): boolean => track.kind === 'lane' && track.levels > CAUSES;

/** The causes come from the analyses. Until those have run, lanes keep their categories. */
export const knowsCauses = computed(() => tracks.value.some(hasCauses));
export const showsCauses = computed(() => coloring.value === 'cause' && knowsCauses.value);

/** The level whose slices fill the band of `level`. */
export const drawnLevel = (track: Track, level: number): number =>
  track.kind === 'lane' && level === INSTRUCTIONS && showsCauses.value ? CAUSES : level;
