/** Keeps the engine's files of markers and colours in the browser's localStorage, or failing that until the page closes. */
import { signal } from '@preact/signals';
import type { StoredFile } from '../session';
import type { StoredChange } from './engine/messages';

const STORE_FOLDER = '/data/tickscope/';
const PALETTE = 'palette.json';

/** The browser refused the last change. */
export const isStorageRefused = signal(false);

/** By key: what the browser refused. */
const unsaved = new Map<string, string>();

interface Document {
  markers?: { time: number }[];
  colors?: Record<string, string>;
}

/**
 * An export brings markers of its own, so what its reader does with them stays apart from other exports of the trace.
 * The names of markers' files come from the trace's content. The palette is the same for all.
 */
function keyOf(name: string, exportId: string | undefined): string {
  return exportId === undefined || name === PALETTE ? `tickscope/${name}` : `tickscope/export-${exportId}/${name}`;
}

function readAll(): Map<string, string> {
  try {
    return new Map([...Object.entries<string>(localStorage), ...unsaved]);
  } catch {
    // The browser denies storage, which matters only once there is something to keep.
    return unsaved;
  }
}

export function loadStored(exportId: string | undefined): StoredFile[] {
  const files: StoredFile[] = [];
  for (const [key, text] of readAll()) {
    const name = /(?:palette|markers\/[0-9a-f]+)\.json$/.exec(key)?.[0];
    if (name && key === keyOf(name, exportId)) files.push({ path: STORE_FOLDER + name, text });
  }
  return files;
}

/** Makes in `theirs` the changes that led from `before` to `mine`. */
function mergeMembers(before: object = {}, mine: object = {}, theirs: object = {}): object {
  const [old, own] = [new Map(Object.entries(before)), new Map(Object.entries(mine))];
  const merged = new Map(Object.entries(theirs));
  for (const name of old.keys()) if (!own.has(name)) merged.delete(name);
  for (const [name, value] of own) if (JSON.stringify(value) !== JSON.stringify(old.get(name))) merged.set(name, value);
  return Object.fromEntries(merged);
}

const byTime = ({ markers = [] }: Document): object => Object.fromEntries(markers.map((each) => [each.time, each]));

/** Each tab has an engine with its own copy of a file, and must not undo what another tab has stored meanwhile. */
function merge({ before = '{}', text }: StoredChange, storedText: string): string {
  const [old, mine, theirs] = [before, text, storedText].map((each) => JSON.parse(each) as Document);
  if (!old || !mine || !theirs) return text;
  const lists = mine.markers
    ? { markers: Object.values(mergeMembers(byTime(old), byTime(mine), byTime(theirs))) }
    : { colors: mergeMembers(old.colors, mine.colors, theirs.colors) };
  return JSON.stringify({ ...mergeMembers(old, mine, theirs), ...lists });
}

export function saveStored(change: StoredChange, exportId: string | undefined): void {
  const key = keyOf(change.path.slice(STORE_FOLDER.length), exportId);
  try {
    const storedText = unsaved.get(key) ?? localStorage.getItem(key);
    const isUntouched = !storedText?.trim() || storedText === change.before;
    localStorage.setItem(key, isUntouched ? change.text : merge(change, storedText ?? ''));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, change.text);
  }
  isStorageRefused.value = unsaved.size > 0;
}
