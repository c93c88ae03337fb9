/** The open nodes of a call tree as a short text, and back. */
import type { CallNode } from './tree';

/**
 * A walk over the open nodes: "7." goes down to the child with the key 7, "7*" does so and needs all its children,
 * and "-" goes up again.
 */
export function describeOpened(root: CallNode, opened: ReadonlySet<CallNode>): string {
  const steps: string[] = [];
  const pending: (CallNode | undefined)[] = opened.has(root) ? [root] : [];
  while (pending.length > 0) {
    const node = pending.pop();
    steps.push(node ? `${node.key}${node.wasFocus ? '*' : '.'}` : '-');
    if (node) pending.push(undefined, ...node.children.filter((child) => opened.has(child)));
  }
  return steps.join('').replace(/-+$/, '');
}

const childOf = (node: CallNode | undefined, key: number): CallNode | undefined =>
  node?.children.find((child) => child.key === key);

/** Passes over nodes that this tree does not have. */
export async function reopen(
  root: CallNode,
  text: string,
  fetchChildren: (node: CallNode) => Promise<void>,
): Promise<Set<CallNode>> {
  const opened = new Set<CallNode>();
  const path: (CallNode | undefined)[] = [];
  for (const [, key, mark] of text.matchAll(/(\d+)([.*])|-/g)) {
    if (key === undefined) {
      path.pop();
      continue;
    }
    const node = path.length === 0 ? root : childOf(path[path.length - 1], Number(key));
    path.push(node);
    if (node) opened.add(node);
    if (node && mark === '*') await fetchChildren(node);
  }
  return opened;
}

/** The last open or listed node on the way that these keys lead. */
export function nodeAlong(root: CallNode, keys: number[], opened: ReadonlySet<CallNode>): CallNode {
  let node = root;
  for (const key of keys) {
    const child = opened.has(node) ? childOf(node, key) : undefined;
    if (!child) break;
    node = child;
  }
  return node;
}
