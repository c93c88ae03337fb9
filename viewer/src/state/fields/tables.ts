import { chosenTable } from '../panes';
import { chosenThreads, isBottomUp, onlyRunning } from '../profile';
import { type Field, flagField, numbers, textField } from './field';

export const tableFields: Record<string, Field> = {
  table: textField(chosenTable),
  threads: {
    write: () => chosenThreads.value.join('_'),
    read: (text) => (chosenThreads.value = text ? numbers(text) : []),
  },
  running: flagField(onlyRunning),
  inverted: flagField(isBottomUp),
};
