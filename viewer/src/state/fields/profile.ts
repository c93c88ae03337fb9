import { describeOpened } from '../../profile/saved';
import { pathOf } from '../../profile/tree';
import { keptTree, restoreTree, type SavedTree, savedTree, wantedTreeName } from '../callTree';
import { sidePane } from '../panes';
import { chosenThreads, isBottomUp, onlyRunning, pickedFunction } from '../profile';
import { type Field, flagField, numbers } from './field';

const numbersIn = (text: string): number[] => (text ? numbers(text) : []);

function treeToSave(): Omit<SavedTree, 'name'> | undefined {
  if (savedTree.value?.name === wantedTreeName.value) return savedTree.value;
  const tree = keptTree.value;
  if (!tree) return undefined;
  const opened = describeOpened(tree.root, tree.opened.value);
  return { opened, current: pathOf(tree.current.value), scroll: tree.scroll.value };
}

export const profileFields: Record<string, Field> = {
  threads: { write: () => chosenThreads.value.join('_'), read: (text) => (chosenThreads.value = numbersIn(text)) },
  running: flagField(onlyRunning),
  inverted: flagField(isBottomUp),
  // It comes after those three and the measurement, which say what tree it is of.
  tree: {
    write() {
      const tree = treeToSave();
      return tree ? `${tree.opened}_${[Math.round(tree.scroll), ...tree.current].join('_')}` : '';
    },
    read(text) {
      const [opened = '', ...rest] = text.split('_');
      const [scroll = 0, ...current] = numbersIn(rest.join('_'));
      restoreTree(text ? { opened, current, scroll: Math.max(scroll, 0) } : undefined);
    },
  },
  // The function whose source shows. "own" is the busiest of the program's own code.
  function: {
    write: () => (sidePane.value === 'source' ? String(pickedFunction.value?.key ?? 'own') : ''),
    read(text) {
      pickedFunction.value = /^\d+$/.test(text) ? { key: Number(text) } : undefined;
      sidePane.value = text ? 'source' : 'details';
    },
  },
};
