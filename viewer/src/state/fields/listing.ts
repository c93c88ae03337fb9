import { findOptions, highlight, listingScroll } from '../code';
import { type Field, numbers, scrollField } from './field';

export const listingFields: Record<string, Field> = {
  // Without a place of its own, the listing stays where it opened: at its hottest row.
  code: {
    ...scrollField(listingScroll),
    read: (text) => (listingScroll.value = numbers(text)[0] || listingScroll.value),
  },
  register: {
    write: () => (highlight.value ? `${highlight.value.row}_${highlight.value.token}` : ''),
    read(text) {
      const [, row, token] = /^(\d+)_(.+)$/.exec(text) ?? [];
      highlight.value = token ? { row: Number(row), token } : undefined;
    },
  },
  find: { write: () => findOptions.value.text, read: (text) => (findOptions.value = { ...findOptions.value, text }) },
};
