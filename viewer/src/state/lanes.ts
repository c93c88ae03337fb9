/** The tracks that hold instructions. */
import { computed } from '@preact/signals';
import type { Track } from '../protocol/types';
import { sortedTracks } from './rows';

export const lanes = computed(() => sortedTracks.value.filter((track) => track.kind === 'lane'));

/** With its group's first words, where lanes are in several groups. */
export function laneName(lane: Track | undefined): string {
  const hasSeveralGroups = lanes.value[0]?.group !== lanes.value[lanes.value.length - 1]?.group;
  return lane ? `${hasSeveralGroups ? `${lane.group.split(',')[0]} ` : ''}${lane.name}` : '';
}
