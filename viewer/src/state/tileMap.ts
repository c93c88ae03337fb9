/** The map of a chip's tiles: whether it shows, and what colours it. */
import { signal } from '@preact/signals';
import { onNewView } from './trace';

export const showsTileMap = signal(true);
/** Undefined: the first measure that any tile has a value for. */
export const chosenMeasure = signal<number | undefined>(undefined);

onNewView(() => (chosenMeasure.value = undefined));
