import type { Signal } from '@preact/signals';
import { chosenLoop } from '../report';
import { sectionScrolls, wholeSections } from '../sections';
import { alignedVersion, currentLine, foldsUnchanged, ignoresRegisters, openedFolds, topRow } from '../sideBySide';
import { type Field, flagField, numbers } from './field';

/** For a whole number from `least` on, or none. */
function indexField(index: Signal<number | undefined>, least = 0): Field {
  return {
    write: () => (index.value === undefined ? '' : String(Math.floor(index.value))),
    read: (text) => (index.value = /^\d{1,9}$/.test(text) && Number(text) >= least ? Number(text) : undefined),
  };
}

/** As "findings.120_diff.40". */
const scrollsField: Field = {
  write: () =>
    [...sectionScrolls.value]
      .filter(([, pixels]) => pixels >= 1)
      .map(([key, pixels]) => `${key}.${Math.round(pixels)}`)
      .join('_'),
  read(text) {
    const entries = [...text.matchAll(/([^_.][^.]*)\.(\d+)/g)];
    sectionScrolls.value = new Map(entries.map(([, key = '', pixels]) => [key, Number(pixels)]));
  },
};

export const reportFields: Record<string, Field> = {
  loop: indexField(chosenLoop),
  scrolled: scrollsField,
  whole: {
    write: () => wholeSections.value.join('.'),
    read: (text) => (wholeSections.value = text.split('.').filter(Boolean)),
  },
  against: indexField(alignedVersion, 1),
  alignedTop: indexField(topRow),
  alignedLine: indexField(currentLine),
  alignedFold: flagField(foldsUnchanged),
  anyRegisters: flagField(ignoresRegisters),
  unfolded: {
    write: () => openedFolds.value.join('_'),
    read: (text) => (openedFolds.value = text ? numbers(text) : []),
  },
};
