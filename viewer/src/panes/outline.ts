/** Which rows of a call tree are open and which is current, and the keys that change that. */
import { useMemo, useState } from 'preact/hooks';
import { clamp } from '../clamp';
import {
  type CallNode,
  graft,
  hasChildren,
  heaviestPath,
  missingWeight,
  outlineOf,
  type OutlineRow,
  pathOf,
} from '../profile/tree';
import { ask } from '../protocol/client';
import type { Queries } from '../protocol/types';
import { pickFunction, showFunction } from '../state/profile';

export interface Tree {
  root: CallNode;
  /** What it answers. Its further parts are asked for with the same. */
  request: Queries['calls'][0];
}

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

/** Bottom-up, the first level is the answer, and an open path would push it out of sight. */
const firstPath = ({ root, request }: Tree): CallNode[] => (request.bottomUp ? [root] : heaviestPath(root));

export function useOutline(tree: Tree): Outline {
  const [opened, setOpened] = useState<ReadonlySet<CallNode>>(
    () => new Set([tree.root, ...firstPath(tree).slice(0, -1)]),
  );
  const [current, setCurrent] = useState(() => firstPath(tree).pop() ?? tree.root);
  const rows = useMemo(() => outlineOf(tree.root, opened), [opened]);

  function moveTo(node: CallNode | undefined): void {
    if (!node) return;
    setCurrent(node);
    pickFunction(node);
  }

  async function fetchChildren(node: CallNode): Promise<void> {
    if (node.wasFocus || missingWeight(node) <= 0) return;
    const reply = await ask('calls', { ...tree.request, path: pathOf(node) });
    if (reply) graft(tree.root, reply);
  }

  async function open(node: CallNode): Promise<void> {
    await fetchChildren(node);
    setOpened((before) => new Set(before).add(node));
  }

  async function openHeaviest(node: CallNode): Promise<void> {
    await fetchChildren(node);
    const path = heaviestPath(node);
    setOpened((before) => new Set([...before, node, ...path.slice(0, -1)]));
    moveTo(path[path.length - 1]);
  }

  const close = (node: CallNode): void => setOpened((before) => new Set([...before].filter((each) => each !== node)));
  const isOpen = (node: CallNode): boolean => hasChildren(node) && opened.has(node);

  function toggle(node: CallNode): void {
    if (isOpen(node)) close(node);
    else void open(node);
  }

  function step(distance: number): void {
    const nodes = rows.filter(({ isRest }) => !isRest).map(({ node }) => node);
    moveTo(nodes[clamp(nodes.indexOf(current) + distance, 0, nodes.length - 1)]);
  }

  function onKey(key: string, pageRows: number): boolean {
    const actions: Record<string, () => unknown> = {
      ArrowDown: () => step(1),
      ArrowUp: () => step(-1),
      PageDown: () => step(pageRows),
      PageUp: () => step(-pageRows),
      End: () => step(rows.length),
      Home: () => step(-rows.length),
      ArrowRight: () => (isOpen(current) ? moveTo(current.children[0]) : open(current)),
      ArrowLeft: () => (isOpen(current) ? close(current) : moveTo(current.parent)),
      '*': () => openHeaviest(current),
      Enter: () => showFunction(current),
    };
    actions[key]?.();
    return key in actions;
  }

  return { rows, opened, current, moveTo, open, toggle, onKey };
}
