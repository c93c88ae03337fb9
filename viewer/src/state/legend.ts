/** What the legend lists: all that the unfolded tracks can draw. It does not depend on the range or the selection, so that
 * the timeline below it stays in place. */
import { computed } from '@preact/signals';
import { CAUSE_LOOKS, LOOKS } from '../drawing/looks';
import type { Track } from '../protocol/types';
import { showsCauses } from './coloring';
import { styles } from './palette';
import { rows } from './rows';
import { hasCode } from './trace';

/** How a swatch shows its styles. */
export type Sample = 'bar' | 'stall' | 'strip' | 'graph' | 'faint' | 'many';

export interface Entry {
  /** Entries of one group follow each other, after its name. */
  group: string;
  text: string;
  /** In full, for a tooltip. */
  meaning: string;
  sample: Sample;
  styles: number[];
}

/** A name that matches goes into the group, as the rest of it. */
const GROUPS: [pattern: RegExp, group: string][] = [
  [/^issuing (.*) instructions$/, 'issuing'],
  [/^stalled at an? (.*) instruction$/, 'stalled at'],
  [/^waiting,? (?:for|at) (.*)$/, 'waiting for'],
  [/^in a gap (.*)$/, 'in a gap'],
  [/^wave (.*)$/, 'wave state'],
  [/^bubble: (.*)$/, 'matrix bubble'],
  [/^(prologue|loop|between loops|epilogue)$/, 'phase'],
];
const OTHER_CAUSES = 'other causes';
const OTHER_TRACKS = 'other tracks';
const GROUP_ORDER = [
  'issuing',
  'stalled at',
  'waiting for',
  '',
  'in a gap',
  OTHER_CAUSES,
  'wave state',
  'phase',
  'matrix bubble',
  OTHER_TRACKS,
];
const NAME_ORDER = [...LOOKS.keys()];

const MEANINGS = new Map([
  ['MFMA', 'matrix instructions; on a matrix pipe, the time that it is full'],
  ['VALU', 'vector arithmetic'],
  ['VMEM', 'vector memory'],
  ['FLAT', 'flat, global and scratch memory'],
  ['BVH', 'ray tracing'],
  ['LDS', 'local data share'],
  ['SALU', 'scalar arithmetic'],
  ['SMEM', 'scalar memory'],
  ['JUMP', 'a branch that was taken'],
  ['NEXT', 'a branch that was not taken'],
  ['IMMED', 's_waitcnt, s_nop and others that need no pipe'],
  ['barrier', 'waiting for the other waves of the workgroup'],
]);

const COUNTER_NAMES = new Map([
  ['VMEM', 'loads in flight'],
  ['counter', 'occupancy, counters'],
]);

const nameOf = (style: number): string => styles.value[style]?.name ?? '';
const isHashed = (style: number): boolean => /^colour \d+$/.test(nameOf(style));

function barEntry(style: number): Entry {
  const name = nameOf(style);
  const [pattern, group = ''] = GROUPS.find(([each]) => each.test(name)) ?? [];
  const text = name === 'IMMED' ? 'wait (IMMED)' : (pattern?.exec(name)?.[1] ?? name);
  const meaning = MEANINGS.has(name) ? `${name}: ${MEANINGS.get(name)}` : name;
  // Without a group of its own, an entry would read as part of the one before.
  const besideCauses = CAUSE_LOOKS.has(name) ? OTHER_CAUSES : OTHER_TRACKS;
  const sample = group === 'wave state' ? 'strip' : 'bar';
  return { group: showsCauses.value && !group ? besideCauses : group, text, meaning, sample, styles: [style] };
}

function drawnStyles(track: Track): number[] {
  if (track.kind === 'load') return [track.style];
  if (track.kind !== 'lane') return track.styles;
  return track.styles.filter((style) => {
    const name = nameOf(style);
    // A lane's waves are outlines, which the legend has among the signs.
    if (name.startsWith('wave')) return name !== 'wave';
    return CAUSE_LOOKS.has(name) === showsCauses.value;
  });
}

function stylesOf(tracks: Track[], pick: (track: Track) => number[]): number[] {
  const place = (style: number): number =>
    NAME_ORDER.includes(nameOf(style)) && hasCode.value ? NAME_ORDER.indexOf(nameOf(style)) : NAME_ORDER.length + style;
  return [...new Set(tracks.flatMap(pick))].sort((a, b) => place(a) - place(b));
}

function summaryEntries(tracks: Track[], drawn: number[]): Entry[] {
  const lanes = tracks.filter(({ kind }) => kind === 'lane' && !showsCauses.value);
  const canStall = (style: number): boolean => !/^(wave |IMMED$|barrier$)/.test(nameOf(style));
  const signals = tracks.filter(({ kind }) => kind === 'signal');
  const entries: Entry[] = [
    {
      group: '',
      text: 'stall',
      meaning: 'stall: a line under a tint of the instruction that could not issue yet',
      sample: 'stall',
      styles: stylesOf(lanes, drawnStyles).filter(canStall),
    },
    {
      group: hasCode.value ? OTHER_TRACKS : '',
      text: hasCode.value ? 'kernels' : 'by name',
      meaning: `each ${hasCode.value ? 'kernel' : 'function, thread or other name'} has one of these colours, which only tell neighbours apart`,
      sample: 'many',
      styles: drawn.filter(isHashed),
    },
    {
      group: '',
      text: 'part of the time',
      meaning: 'where spans are too many to draw, the height of the full colour is their share of the time',
      sample: 'faint',
      styles: stylesOf(signals, ({ style }) => [style]),
    },
  ];
  return entries.filter((entry) => entry.styles.length > 0);
}

function counterEntry(style: number): Entry {
  const text = COUNTER_NAMES.get(nameOf(style)) ?? nameOf(style);
  const meaning = `${text}: the height is the value; the paler part lies between the least and the most in a pixel`;
  return { group: hasCode.value ? OTHER_TRACKS : '', text, meaning, sample: 'graph', styles: [style] };
}

export const shownTracks = computed(() => rows.value.flatMap(({ track }) => track ?? []));

export const legendEntries = computed<Entry[]>(() => {
  const tracks = shownTracks.value;
  const drawn = stylesOf(tracks, drawnStyles);
  const counters = stylesOf(tracks, ({ kind, style }) => (kind === 'counter' ? [style] : []));
  const entries = [
    ...drawn.filter((style) => !isHashed(style)).map(barEntry),
    ...summaryEntries(tracks, drawn),
    ...counters.map(counterEntry),
  ];
  return entries.sort((a, b) => GROUP_ORDER.indexOf(a.group) - GROUP_ORDER.indexOf(b.group));
});
