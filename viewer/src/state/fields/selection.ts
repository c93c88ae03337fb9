import { ask } from '../../protocol/client';
import { scopeKind } from '../code';
import { laneFilter, selected, selectedLabel } from '../selection';
import { type Field, numbers, trackKey, trackWithKey } from './field';

async function restoreSelection(text: string): Promise<void> {
  const [level = 0, index = 0] = numbers(text);
  const track = trackWithKey(text.split('_').slice(2).join('_'));
  const slice = track === undefined ? undefined : (await ask('slice', { track, level, index }))?.slice;
  selected.value = slice;
  selectedLabel.value = slice?.label;
}

export const selectionFields: Record<string, Field> = {
  select: {
    write: () =>
      selected.value ? `${selected.value.level}_${selected.value.index}_${trackKey(selected.value.track)}` : '',
    read: (text) => void restoreSelection(text),
  },
  lane: { write: () => trackKey(laneFilter.value), read: (text) => (laneFilter.value = trackWithKey(text)) },
  scope: {
    write: () => (scopeKind.value === 'all' ? '' : scopeKind.value),
    read: (text) => (scopeKind.value = text === 'range' || text === 'wave' ? text : 'all'),
  },
};
