/** The tracks that hold instructions. */
import { computed } from '@preact/signals';
import type { Track } from '../protocol/types';
import { sortedTracks } from './rows';
import { tracks } from './trace';

export const lanes = computed(() => sortedTracks.value.filter((track) => track.kind === 'lane'));

/** With its group's first words, where lanes are in several groups. */
export function laneName(lane: Track | undefined): string {
  const hasSeveralGroups = lanes.value[0]?.group !== lanes.value[lanes.value.length - 1]?.group;
  return lane ? `${hasSeveralGroups ? `${lane.group.split(',')[0]} ` : ''}${lane.name}` : '';
}

export interface Wave {
  track: number;
  /** Counts the waves of that lane from 0. */
  wave: number;
}

export const waveName = ({ track, wave }: Wave): string => `${laneName(tracks.value[track])} wave ${wave}`;
