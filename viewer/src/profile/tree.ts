/** A call tree, which the program sends in parts. */
import type { CallRow } from '../protocol/types';

/** The heaviest path ends before a call with less than this share of where it began. */
const LEAST_HEAVY_SHARE = 0.05;

export interface CallNode extends Omit<CallRow, 'id' | 'parent'> {
  parent?: CallNode;
  /** The heaviest first. Light ones are missing until the node has been the focus of a request. */
  children: CallNode[];
  depth: number;
  wasFocus: boolean;
}

/** Adds a reply to the tree at `root`, or starts a tree. Gives the node that the reply is about. */
export function graft(
  root: CallNode | undefined,
  { nodes, focus }: { nodes: CallRow[]; focus: number },
): CallNode | undefined {
  const byId = new Map<number, CallNode>();
  const childrenByKey = new Map<CallNode, Map<number, CallNode>>();
  for (const { id, parent: parentId, ...row } of nodes) {
    const parent = byId.get(parentId);
    const added = { ...row, parent, children: [], depth: parent ? parent.depth + 1 : 0, wasFocus: false };
    if (!parent) {
      byId.set(id, root ?? added);
      continue;
    }
    const siblings = childrenByKey.get(parent) ?? new Map(parent.children.map((child) => [child.key, child]));
    const node = siblings.get(row.key) ?? added;
    childrenByKey.set(parent, siblings.set(row.key, node));
    byId.set(id, node);
  }
  for (const [parent, children] of childrenByKey)
    parent.children = [...children.values()].sort((a, b) => b.total - a.total);
  const focused = byId.get(focus);
  if (focused) focused.wasFocus = true;
  return focused;
}

/** The keys that lead from the root to the node. */
export function pathOf(node: CallNode): number[] {
  const keys = [];
  for (let each = node; each.parent; each = each.parent) keys.push(each.key);
  return keys.reverse();
}

export const hasChildren = (node: CallNode): boolean => node.total > node.own;

/** The weight of the children that the tree lacks. */
export const missingWeight = (node: CallNode): number =>
  node.children.reduce((rest, child) => rest - child.total, node.total - node.own);

/** The node, its heaviest child, and so on. */
export function heaviestPath(start: CallNode): CallNode[] {
  const path = [start];
  for (let [next] = start.children; next && next.total >= LEAST_HEAVY_SHARE * start.total; [next] = next.children)
    path.push(next);
  return path;
}

/** A line of the outline: a node, or what is missing of its children. */
export interface OutlineRow {
  node: CallNode;
  isRest: boolean;
}

export function outlineOf(root: CallNode, opened: ReadonlySet<CallNode>): OutlineRow[] {
  const rows: OutlineRow[] = [];
  const pending = [{ node: root, isRest: false }];
  for (let row = pending.pop(); row; row = pending.pop()) {
    const { node, isRest } = row;
    rows.push(row);
    if (isRest || !opened.has(node)) continue;
    if (missingWeight(node) > 0) pending.push({ node, isRest: true });
    for (const child of [...node.children].reverse()) pending.push({ node: child, isRest: false });
  }
  return rows;
}
