/** The ways to open and close the rows of a call tree and to move through them, and the keys for that. */
import { useMemo } from 'preact/hooks';
import { clamp } from '../../clamp';
import { type CallNode, hasChildren, heaviestPath, outlineOf, type OutlineRow } from '../../profile/tree';
import { fetchChildren, type Tree } from '../../state/callTree';
import { pickFunction, showFunction } from '../../state/profile';
import { newQueue } from '../../state/turns';

const keyPresses = newQueue();

export interface Outline {
  rows: OutlineRow[];
  opened: ReadonlySet<CallNode>;
  current: CallNode;
  moveTo: (node: CallNode) => void;
  open: (node: CallNode) => Promise<void>;
  toggle: (node: CallNode) => void;
  /** Gives whether the key means something. */
  onKey: (key: string, pageRows: number) => boolean;
}

export function useOutline(tree: Tree): Outline {
  const [opened, current] = [tree.opened.value, tree.current.value];
  const rows = useMemo(() => outlineOf(tree.root, opened), [opened]);

  function moveTo(node: CallNode | undefined): void {
    if (!node) return;
    tree.current.value = node;
    pickFunction(node);
  }

  async function open(node: CallNode): Promise<void> {
    await fetchChildren(tree, node);
    tree.opened.value = new Set(tree.opened.value).add(node);
  }

  async function openHeaviest(node: CallNode): Promise<void> {
    await fetchChildren(tree, node);
    const path = heaviestPath(node);
    tree.opened.value = new Set([...tree.opened.value, node, ...path.slice(0, -1)]);
    moveTo(path[path.length - 1]);
  }

  function close(node: CallNode): void {
    tree.opened.value = new Set([...tree.opened.value].filter((each) => each !== node));
  }

  const isOpen = (node: CallNode): boolean => hasChildren(node) && tree.opened.value.has(node);

  function toggle(node: CallNode): void {
    if (isOpen(node)) close(node);
    else void open(node);
  }

  function step(distance: number): void {
    const nodes = outlineOf(tree.root, tree.opened.value)
      .filter(({ isRest }) => !isRest)
      .map(({ node }) => node);
    moveTo(nodes[clamp(nodes.indexOf(tree.current.value) + distance, 0, nodes.length - 1)]);
  }

  function onKey(key: string, pageRows: number): boolean {
    const actions: Record<string, (node: CallNode) => unknown> = {
      ArrowDown: () => step(1),
      ArrowUp: () => step(-1),
      PageDown: () => step(pageRows),
      PageUp: () => step(-pageRows),
      End: () => step(Infinity),
      Home: () => step(-Infinity),
      ArrowRight: (node) => (isOpen(node) ? moveTo(node.children[0]) : open(node)),
      ArrowLeft: (node) => (isOpen(node) ? close(node) : moveTo(node.parent)),
      '*': openHeaviest,
      Enter: showFunction,
    };
    // Opening a row can need a reply, and the next key is meant for the tree as that leaves it.
    if (key in actions) void keyPresses(() => actions[key]?.(tree.current.value));
    return key in actions;
  }

  return { rows, opened, current, moveTo, open, toggle, onKey };
}
