/** One member of the text that restores a view, and the common kinds of them. */
import type { Signal } from '@preact/signals';
import type { Range } from '../range';
import { tracks } from '../trace';

/** An empty value is left out. */
export interface Field {
  write(): string;
  read(text: string): void;
}

export const numbers = (text: string): number[] => text.split('_').map(Number).filter(Number.isFinite);

export function rangeField(range: Signal<Range | undefined>): Field {
  return {
    write: () => (range.value ? `${Math.round(range.value.from)}_${Math.round(range.value.to)}` : ''),
    read(text) {
      const [from, to] = numbers(text);
      range.value = from !== undefined && to !== undefined && from <= to ? { from, to } : undefined;
    },
  };
}

export function scrollField(scroll: Signal<number>): Field {
  return {
    write: () => String(Math.round(scroll.value) || ''),
    read: (text) => (scroll.value = numbers(text)[0] ?? 0),
  };
}

export function flagField(flag: Signal<boolean>): Field {
  return { write: () => (flag.value ? 'on' : ''), read: (text) => (flag.value = text === 'on') };
}

/** Ids depend on which thread came first, so a track goes by its place and name. */
export function trackKey(id: number | undefined): string {
  const track = tracks.value[id ?? -1];
  return track ? `${track.order.replace(/^0+/, '')}-${track.name}` : '';
}

export const trackWithKey = (key: string): number | undefined =>
  tracks.value.find(({ id }) => trackKey(id) === key)?.id;

/** For a text that is `usual` unless the location names another. */
export function textField(text: Signal<string>, usual = ''): Field {
  return { write: () => (text.value === usual ? '' : text.value), read: (saved) => (text.value = saved || usual) };
}
