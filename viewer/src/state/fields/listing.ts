import type { FindOptions } from '../../code/find';
import { findOptions, listingScroll, showsLaneCounts } from '../code';
import { type Followed, followed, value } from '../registers';
import { type Field, flagField, numbers, scrollField, trackKey, trackWithKey } from './field';

/** "ROW_TOKEN", then perhaps "~OPERAND", then perhaps "~INDEX_TRACK" of the execution. */
function writeFollowed(): string {
  const wanted = followed.value;
  if (!wanted) return '';
  const shown = value.value?.followed === wanted ? value.value : undefined;
  const operand = shown?.operand ?? wanted.operand;
  const origin = shown?.reply.origin;
  const details =
    operand === undefined ? [] : [operand, ...(origin ? [`${origin.index}_${trackKey(origin.track)}`] : [])];
  return [`${wanted.row}_${wanted.token}`, ...details].join('~');
}

function readFollowed(text: string): Followed | undefined {
  const [, row, token, operand, index, lane = ''] = /^(\d+)_([^~]+)(?:~(\d+)(?:~(\d+)_(.+))?)?$/.exec(text) ?? [];
  if (!token) return undefined;
  const track = trackWithKey(lane);
  return {
    row: Number(row),
    token,
    operand: operand === undefined ? undefined : Number(operand),
    near: track === undefined ? undefined : { track, level: 0, index: Number(index) },
  };
}

function findFlagField(name: Exclude<keyof FindOptions, 'text'>): Field {
  return {
    write: () => (findOptions.value[name] ? 'on' : ''),
    read: (text) => (findOptions.value = { ...findOptions.value, [name]: text === 'on' }),
  };
}

export const listingFields: Record<string, Field> = {
  // Without a place of its own, the listing stays where it opened: at its hottest row.
  code: {
    ...scrollField(listingScroll),
    read: (text) => (listingScroll.value = numbers(text)[0] || listingScroll.value),
  },
  register: { write: writeFollowed, read: (text) => (followed.value = readFollowed(text)) },
  find: { write: () => findOptions.value.text, read: (text) => (findOptions.value = { ...findOptions.value, text }) },
  findCase: findFlagField('matchesCase'),
  findPattern: findFlagField('isPattern'),
  findAll: findFlagField('includesUnexecuted'),
  slots: flagField(showsLaneCounts),
};
