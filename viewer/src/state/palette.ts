/** The colours of the styles, and the user's choices, which the program keeps on disk for browser and editor alike. */
import { batch, computed, signal } from '@preact/signals';
import { CAUSE_LOOKS } from '../drawing/looks';
import { colorFor, type Paint, paintOf, type Preset, type Scheme, shapeFor, stalledPaintOf } from '../drawing/paints';
import { ask, latestOnly } from '../protocol/client';
import type { Queries, Style } from '../protocol/types';
import { isDark } from './theme';
import { status } from './trace';

export const ownColors = signal<ReadonlyMap<string, string>>(new Map());
export const preset = signal<Preset>('default');
const scheme = computed<Scheme>(() => ({ isDark: isDark.value, preset: preset.value, own: ownColors.value }));

/** As text, so that a status that changes nothing here redraws nothing. */
const stylesText = computed(() => JSON.stringify(status.value?.styles ?? []));
export const styles = computed(() => JSON.parse(stylesText.value) as Style[]);

/** These three go by style. */
export const colors = computed(() => styles.value.map((style) => colorFor(style, scheme.value)));
export const paints = computed(() =>
  styles.value.map((style) =>
    paintOf(colorFor(style, scheme.value), shapeFor(style.name, scheme.value), stallLine.value, isDark.value),
  ),
);
export const stalledPaints = computed(() =>
  colors.value.map((color) => stalledPaintOf(color, stallLine.value, isDark.value)),
);

const stallLine = computed(() => colors.value[styles.value.findIndex((style) => style.isStall)] ?? '#000000');

/** As the timeline paints the style, or the cause, of this name. */
export function paintOfLook(look: string | undefined, isStall = false): Paint | undefined {
  return (isStall ? stalledPaints : paints).value[styles.value.findIndex(({ name }) => name === look)];
}

/** The colour of a style, or of a cause by its label in the budget, as the timeline has it now. */
export function colorOf(name: string): string | undefined {
  // A cause has a colour even before a view with its style has loaded.
  const look = CAUSE_LOOKS.get(name);
  const style = look ? { name, color: look.light } : styles.value.find((each) => each.name === name);
  return style && colorFor(style, scheme.value);
}

async function changePalette(request: Queries['palette'][0]): Promise<void> {
  const reply = await ask('palette', request);
  if (!reply || request.color !== undefined) return;
  batch(() => {
    ownColors.value = new Map(reply.colors);
    preset.value = reply.preset?.trim().toLowerCase() === 'att' ? 'att' : 'default';
  });
}

const savers = new Map<string, ReturnType<typeof latestOnly>>();

/** A colour picker changes faster than the file can. */
function save(request: Queries['palette'][0] & { name: string }): void {
  const saver = savers.get(request.name) ?? latestOnly();
  savers.set(request.name, saver);
  saver(() => changePalette(request));
}

export function setColor(name: string, color: string): void {
  ownColors.value = new Map(ownColors.value).set(name, color);
  save({ name, color });
}

export const forgetColor = (name: string): void => save({ name, forget: true });
export const choosePreset = (chosen: Preset): Promise<void> => changePalette({ preset: chosen });
export const resetPalette = (): Promise<void> => changePalette({ reset: true });
export const loadPalette = (): Promise<void> => changePalette({});
