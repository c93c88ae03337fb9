/** How far the user has zoomed into each flame graph, and scrolled it. */
import { type Signal, signal } from '@preact/signals';
import { onNewView } from './trace';

/** No loader's flame graph has these titles. */
export const CODE_FLAME = 'code';
export const PROFILE_FLAME = 'samples';

export interface FlamePlace {
  /** Names the node that fills the width, in the way of its graph. The root is the empty list. */
  focus: Signal<number[]>;
  scroll: Signal<number>;
}

const places = new Map<string, FlamePlace>();

export function flamePlace(title: string): FlamePlace {
  const place = places.get(title) ?? { focus: signal([]), scroll: signal(0) };
  places.set(title, place);
  return place;
}

onNewView(() => places.clear());
