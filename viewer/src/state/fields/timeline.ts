import { coloring } from '../coloring';
import { folds, trackFilter } from '../rows';
import { chosenRange, measurement, scrollTop } from '../view';
import { type Field, rangeField, scrollField, textField } from './field';

function foldField(isFolded: boolean): Field {
  return {
    write: () =>
      [...folds.value]
        .flatMap(([group, fold]) => (fold === isFolded ? [group] : []))
        .slice(-50)
        .join('|'),
    read(text) {
      const others = [...folds.value].filter(([, fold]) => fold !== isFolded);
      folds.value = new Map([...others, ...(text ? text.split('|') : []).map((group) => [group, isFolded] as const)]);
    },
  };
}

export const timelineFields: Record<string, Field> = {
  range: rangeField(chosenRange),
  measure: rangeField(measurement),
  open: foldField(false),
  fold: foldField(true),
  tracks: textField(trackFilter),
  top: scrollField(scrollTop),
  color: {
    write: () => (coloring.value === 'cause' ? 'cause' : ''),
    read: (text) => (coloring.value = text === 'cause' ? 'cause' : 'category'),
  },
};
