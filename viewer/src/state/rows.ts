/** Where tracks and their levels lie on the timeline, from the top. */
import { batch, computed, signal } from '@preact/signals';
import { clamp } from '../clamp';
import { INSTRUCTIONS, STATES, type Track, WAVES } from '../protocol/types';
import { onNewView, tracks } from './trace';
import { height, scrollTop } from './view';

const HEADING_HEIGHT = 20;
const GAP = 4;
const STRIP_HEIGHT = 2;
/** Just enough for a name in small letters. */
const SUB_ROW_HEIGHT = 10;

/** One level of a track. */
export interface Band {
  level: number;
  top: number;
  height: number;
}

export interface Row {
  top: number;
  height: number;
  group: string;
  isFolded: boolean;
  /** Undefined for a group's heading. */
  track?: Track;
  bands: Band[];
}

/** The groups that the user has folded or unfolded. */
export const folds = signal<ReadonlyMap<string, boolean>>(new Map());
export const trackFilter = signal('');
/** The group that the map has led to. */
export const markedGroup = signal<string | undefined>(undefined);

onNewView(() => {
  folds.value = new Map();
  trackFilter.value = '';
  markedGroup.value = undefined;
});

export function setFolded(groups: string[], isFolded: boolean): void {
  folds.value = new Map([...folds.value, ...groups.map((group) => [group, isFolded] as const)]);
}

function bandsOf(track: Track, top: number): Band[] {
  const stack = (count: number, each: number): Band[] =>
    Array.from({ length: Math.max(count, 1) }, (_, level) => ({ level, top: top + level * each, height: each }));
  if (track.kind === 'slices' || track.kind === 'signal') return stack(track.levels, 16);
  if (track.kind === 'thin')
    return stack(track.levels, track.levels > 16 ? 2 : Math.max(3, Math.floor(14 / Math.max(track.levels, 1))));
  if (track.kind !== 'lane') return stack(1, track.kind === 'counter' ? 32 : 14);
  const bars = track.subRows > 1 ? SUB_ROW_HEIGHT * track.subRows : 14;
  return [
    { level: WAVES, top, height: bars + 1 + STRIP_HEIGHT },
    { level: INSTRUCTIONS, top, height: bars },
    { level: STATES, top: top + bars + 1, height: STRIP_HEIGHT },
  ];
}

export const sortedTracks = computed(() =>
  [...tracks.value].sort((a, b) => (a.order === b.order ? a.id - b.id : a.order < b.order ? -1 : 1)),
);

export const rows = computed<Row[]>(() => {
  const wanted = trackFilter.value.trim().toLowerCase();
  const list: Row[] = [];
  let top = 0;
  let group = '';
  let isFolded = false;
  const add = (row: Omit<Row, 'top' | 'group' | 'isFolded'>): void => {
    list.push({ ...row, top, group, isFolded });
    top += row.height;
  };
  for (const track of sortedTracks.value) {
    if (!`${track.group} ${track.name}`.toLowerCase().includes(wanted)) continue;
    if (track.group !== group) {
      group = track.group;
      isFolded = group !== '' && !wanted && (folds.value.get(group) ?? track.folded);
      if (group) add({ height: HEADING_HEIGHT, bands: [] });
    }
    if (isFolded) continue;
    const bands = bandsOf(track, top + GAP - 1);
    add({ track, bands, height: Math.max(...bands.map((band) => band.top + band.height - top), 16) + 1 });
  }
  return list;
});

export const totalHeight = computed(() => rows.value.reduce((sum, row) => sum + row.height, 0));
export const rowsByTrack = computed(() => new Map(rows.value.map((row) => [row.track?.id, row])));
export const visibleRows = computed(() =>
  rows.value.filter((row) => row.top + row.height > scrollTop.value && row.top < scrollTop.value + height.value),
);

export function bandOf(track: number, level: number): Band | undefined {
  return rowsByTrack.value.get(track)?.bands.find((band) => band.level === level);
}

/** Unfolds and scrolls as far as needed to show a track. */
export function revealTrack(id: number): void {
  const track = tracks.value[id];
  if (track && !rowsByTrack.value.has(id)) {
    trackFilter.value = '';
    setFolded([track.group], false);
  }
  const row = rowsByTrack.value.get(id);
  if (row && (row.top < scrollTop.value || row.top + row.height > scrollTop.value + height.value))
    scrollTop.value = Math.max(row.top - height.value / 3, 0);
}

/** Unfolds and marks a track's group, and scrolls its heading to the top. */
export function showGroupOf(id: number): void {
  const group = tracks.value[id]?.group;
  if (group === undefined) return;
  batch(() => {
    if (!rowsByTrack.value.has(id)) trackFilter.value = '';
    setFolded([group], false);
    markedGroup.value = group;
    const top = rows.value.find((row) => row.group === group)?.top ?? 0;
    scrollTop.value = clamp(top, 0, Math.max(totalHeight.value - height.value, 0));
  });
}
