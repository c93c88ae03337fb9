import type { Column, TableWish } from '../../protocol/types';
import { CODE_FLAME, flamePlace, PROFILE_FLAME } from '../flames';
import { chosenTable } from '../panes';
import { pickedRow, restorePickedRow } from '../pickedRow';
import { placeIn, tableWishes, wishOf } from '../tables';
import { status } from '../trace';
import { type Field, numbers, textField } from './field';
import { profileFields } from './profile';

/** One field holds the members of several tables or graphs, each under its title: "Events.top=900&Logs.filter=x". */
function joinMembers(members: [name: string, value: string | number | undefined][]): string {
  const given = members.flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  return new URLSearchParams(given).toString();
}

const pixelsIn = (text: string | null): number => Math.max(numbers(text ?? '')[0] ?? 0, 0);

/** A column goes by its name, so that a location outlives a release that adds one. */
function columnNamed(columns: Column[], wanted: string | null): number | undefined {
  const column = columns.findIndex(({ name }) => name === wanted);
  return column < 0 ? undefined : column;
}

function writeTables(): string {
  return joinMembers(
    (status.value?.tables ?? []).flatMap(({ title, columns }): [string, string | number | undefined][] => {
      const { filter, sort, descending, onlyColumn, onlyValue } = wishOf(title);
      const { scroll, left } = placeIn(title);
      return [
        [`${title}.filter`, filter || undefined],
        [`${title}.${descending ? 'down' : 'up'}`, columns[sort ?? -1]?.name],
        [`${title}.only`, columns[onlyColumn ?? -1]?.name],
        [`${title}.is`, onlyValue],
        [`${title}.top`, Math.round(scroll.value) || undefined],
        [`${title}.left`, Math.round(left.value) || undefined],
      ];
    }),
  );
}

function readTables(text: string): void {
  const saved = new URLSearchParams(text);
  const wishes = new Map<string, TableWish>();
  for (const { title, columns } of status.value?.tables ?? []) {
    const member = (name: string): string | null => saved.get(`${title}.${name}`);
    const down = columnNamed(columns, member('down'));
    const onlyColumn = columnNamed(columns, member('only'));
    wishes.set(title, {
      filter: member('filter') ?? '',
      sort: down ?? columnNamed(columns, member('up')),
      descending: down !== undefined,
      onlyColumn,
      onlyValue: onlyColumn === undefined ? undefined : (member('is') ?? ''),
    });
    placeIn(title).scroll.value = pixelsIn(member('top'));
    placeIn(title).left.value = pixelsIn(member('left'));
  }
  tableWishes.value = wishes;
}

const flameTitles = (): string[] => [
  CODE_FLAME,
  PROFILE_FLAME,
  ...(status.value?.flames ?? []).map(([title]) => title),
];

function writeFlames(): string {
  return joinMembers(
    flameTitles().flatMap((title): [string, string | number | undefined][] => [
      [`${title}.focus`, flamePlace(title).focus.value.join('_') || undefined],
      [`${title}.top`, Math.round(flamePlace(title).scroll.value) || undefined],
    ]),
  );
}

function readFlames(text: string): void {
  const saved = new URLSearchParams(text);
  for (const title of flameTitles()) {
    const focus = saved.get(`${title}.focus`);
    flamePlace(title).focus.value = focus ? numbers(focus) : [];
    flamePlace(title).scroll.value = pixelsIn(saved.get(`${title}.top`));
  }
}

export const tableFields: Record<string, Field> = {
  table: textField(chosenTable),
  tables: { write: writeTables, read: readTables },
  picked: {
    write: () => (pickedRow.value ? `${pickedRow.value.id}_${pickedRow.value.table}` : ''),
    read(text) {
      const [, id, title] = /^(\d{1,15})_(.+)$/.exec(text) ?? [];
      pickedRow.value = undefined;
      if (title) restorePickedRow(title, Number(id));
    },
  },
  flames: { write: writeFlames, read: readFlames },
  ...profileFields,
};
