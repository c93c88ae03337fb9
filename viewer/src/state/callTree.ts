/** The call trees that the user has open, top-down and bottom-up. They outlive the pane that shows them. */
import { computed, type Signal, signal } from '@preact/signals';
import { nodeAlong, reopen } from '../profile/saved';
import { type CallNode, graft, heaviestPath, missingWeight, pathOf } from '../profile/tree';
import { ask } from '../protocol/client';
import type { CallLink, Queries } from '../protocol/types';
import { jump, keepInHistory } from './history';
import { activeTab, CALL_TREE_TAB, sidePane } from './panes';
import {
  chosenThreads,
  isBottomUp,
  measuredRange,
  onlyRunning,
  pickedFunction,
  pickFunction,
  profile,
  profileScope,
} from './profile';
import { onNewView } from './trace';
import { inTurn } from './turns';
import { measurement } from './view';

export interface Tree {
  root: CallNode;
  /** What it answers. Its further parts are asked for with the same. */
  request: Queries['calls'][0];
  name: string;
  opened: Signal<ReadonlySet<CallNode>>;
  current: Signal<CallNode>;
  /** In pixels. */
  scroll: Signal<number>;
  /** False until its pane has scrolled to the current node. */
  hasPlace: boolean;
}

/** A tree as a location has it, while it waits to be loaded. */
export interface SavedTree {
  name: string;
  opened: string;
  current: number[];
  scroll: number;
}

/** Tells apart the trees that the user can ask for. Times are rounded as a location rounds them. */
export const wantedTreeName = computed(() => {
  const times = measuredRange.value && [measuredRange.value.from, measuredRange.value.to].map(Math.round);
  return JSON.stringify([times, chosenThreads.value, onlyRunning.value, isBottomUp.value]);
});

/** The latest of each direction. */
const keptTrees = signal<Tree[]>([]);
export const savedTree = signal<SavedTree | undefined>(undefined);

export const keptTree = computed(() => keptTrees.value.find(({ name }) => name === wantedTreeName.value));

export function restoreTree(saved: Omit<SavedTree, 'name'> | undefined): void {
  keptTrees.value = [];
  savedTree.value = saved && { ...saved, name: wantedTreeName.value };
}

export async function fetchChildren({ root, request }: Pick<Tree, 'root' | 'request'>, node: CallNode): Promise<void> {
  if (node.wasFocus || missingWeight(node) <= 0) return;
  const reply = await ask('calls', { ...request, path: pathOf(node) });
  if (reply) graft(root, reply);
}

/** Bottom-up, the first level is the answer, and an open path would push it out of sight. */
function openFirst(root: CallNode, request: Tree['request'], name: string): Tree {
  const path = request.bottomUp ? [root] : heaviestPath(root);
  const opened = signal(new Set([root, ...path.slice(0, -1)]));
  return { root, request, name, opened, current: signal(path.pop() ?? root), scroll: signal(0), hasPlace: false };
}

async function openAsSaved(tree: Tree, saved: SavedTree): Promise<void> {
  const opened = await reopen(tree.root, saved.opened, (node) => fetchChildren(tree, node));
  tree.opened.value = opened;
  tree.current.value = nodeAlong(tree.root, saved.current, opened);
  tree.scroll.value = saved.scroll;
  tree.hasPlace = true;
}

function keep(tree: Tree): void {
  keptTrees.value = [tree, ...keptTrees.value.filter((kept) => kept.request.bottomUp !== tree.request.bottomUp)];
}

/** The tree that the user has chosen: as it was left, or as it was saved, or else open along its heaviest path. */
export async function loadTree(): Promise<Tree | undefined> {
  if (keptTree.value) return keptTree.value;
  const [name, saved] = [wantedTreeName.value, savedTree.value];
  const request = { ...profileScope.value, bottomUp: isBottomUp.value };
  const reply = await ask('calls', request);
  const root = reply && graft(undefined, reply);
  if (!root) return undefined;
  const tree = openFirst(root, request, name);
  if (saved?.name === name) await openAsSaved(tree, saved);
  // A location that came meanwhile has its own load, which must not find this tree in its way.
  if (savedTree.value !== saved) return undefined;
  keep(tree);
  if (saved?.name === name) savedTree.value = undefined;
  return tree;
}

/** Adds the linked node to the tree, with the way to it. The root stands in for one that the tree lacks. */
async function fetchLinked(root: CallNode, request: Tree['request'], key: number | undefined): Promise<CallNode> {
  if (key === undefined) return root;
  const reply = await ask('calls', request.bottomUp ? { ...request, path: [key] } : { ...request, find: key });
  return (reply && graft(root, reply)) ?? root;
}

function openAt(root: CallNode, node: CallNode, request: Tree['request']): Tree {
  const tree = openFirst(root, request, wantedTreeName.value);
  const way = new Set([node]);
  for (let each = node.parent; each; each = each.parent) way.add(each);
  tree.opened.value = way;
  tree.current.value = node;
  return tree;
}

/** A report counts all running samples, so the tree must count the same, whatever the user had chosen. */
export function showCall({ bottomUp, key }: CallLink): void {
  void inTurn(async () => {
    const request = { threads: [], onlyRunning: profile.value?.hasWaiting ?? true, bottomUp };
    const reply = await ask('calls', request);
    const root = reply && graft(undefined, reply);
    if (!root) return;
    const node = await fetchLinked(root, request, key);
    jump(() => {
      measurement.value = undefined;
      chosenThreads.value = [];
      onlyRunning.value = request.onlyRunning;
      isBottomUp.value = bottomUp;
      savedTree.value = undefined;
      keep(openAt(root, node, request));
      pickedFunction.value = undefined;
      pickFunction(node);
      activeTab.value = CALL_TREE_TAB;
    });
  });
}

keepInHistory(keptTrees, chosenThreads, onlyRunning, isBottomUp, pickedFunction, sidePane);

onNewView(() => restoreTree(undefined));
