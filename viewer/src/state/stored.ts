/** Markers and the palette, which the program keeps on disk for browser and editor alike. */
import { computed, effect, signal } from '@preact/signals';
import { legibleFill } from '../drawing/colors';
import { CAUSE_LOOKS } from '../drawing/looks';
import { ask, latestOnly, problem } from '../protocol/client';
import type { Queries, Style } from '../protocol/types';
import { isDark } from './theme';
import { loaded, onNewView, status } from './trace';

export const markers = signal<number[]>([]);
const palette = signal<ReadonlyMap<string, string>>(new Map());

/** As text, so that a status that changes nothing here redraws nothing. */
const stylesText = computed(() => JSON.stringify(status.value?.styles ?? []));
export const styles = computed(() => JSON.parse(stylesText.value) as Style[]);
/** By style. The user's own colours are kept exactly; ours are adapted to the theme. */
export const colors = computed(() =>
  styles.value.map(({ name, color }) => palette.value.get(name) ?? legibleFill(color, isDark.value)),
);

/** The colour of a style, or of a cause by its label in the budget, as the timeline has it now. */
export function colorOf(name: string): string | undefined {
  const look = CAUSE_LOOKS.get(name);
  if (look) return palette.value.get(name) ?? (isDark.value ? look.dark : look.light);
  return colors.value[styles.value.findIndex((style) => style.name === name)];
}

let toldOfFile = '';

async function changeMarkers(request: Queries['markers'][0]): Promise<void> {
  const reply = await ask('markers', request);
  if (!reply) return;
  markers.value = reply.markers;
  if (reply.unreadable > 0 && toldOfFile !== reply.file) {
    toldOfFile = reply.file;
    problem.value = `${reply.unreadable} of the markers in ${reply.file} cannot be shown: "time" must be a number.`;
  }
}

/** Removes the marker that is nearest to `time` within `reach`, or adds one there. */
export function toggleMarker(time: number, reach: number): void {
  const near = markers.value.filter((marker) => Math.abs(marker - time) <= Math.max(reach, 0.5));
  const nearest = near.sort((a, b) => Math.abs(a - time) - Math.abs(b - time))[0];
  void changeMarkers(
    nearest === undefined ? { change: 'add', time: Math.round(time) } : { change: 'remove', time: nearest },
  );
}

async function changePalette(request: Queries['palette'][0]): Promise<void> {
  const reply = await ask('palette', request);
  if (reply && request.color === undefined) palette.value = new Map(reply.colors);
}

const savers = new Map<string, ReturnType<typeof latestOnly>>();

export function setColor(name: string, color: string): void {
  palette.value = new Map(palette.value).set(name, color);
  const save = savers.get(name) ?? latestOnly();
  savers.set(name, save);
  save(() => changePalette({ name, color }));
}

export const resetPalette = (): Promise<void> => changePalette({ reset: true });

export function followStored(): void {
  const hasFiles = computed(() => loaded.value ?? (status.value?.done ? status.value.generation : undefined));
  const reload = (): void => {
    if (hasFiles.value !== undefined) void changeMarkers({});
  };
  onNewView(() => (markers.value = []));
  effect(reload);
  void changePalette({});
  // Another viewer may have changed them meanwhile.
  window.addEventListener('focus', reload);
}
