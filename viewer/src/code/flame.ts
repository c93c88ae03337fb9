/** Flame graphs as trees: from the listing's inlined stacks, or from the program's nodes. */
import { describeFrame, type Listing } from './listing';
import type { Totals } from './totals';

export interface FlameNode {
  id: number;
  name: string;
  total: number;
  parent?: FlameNode;
  children: FlameNode[];
  /** Of an instruction. */
  label?: number;
}

/** Gives all nodes by id, and so the root first. */
export function flameOfListing(listing: Listing, totals: Totals): FlameNode[] {
  const root: FlameNode = { id: 0, name: 'all', total: 0, children: [] };
  const nodes = [root];
  const byPath = new Map<string, FlameNode>();
  for (const { label, functionName, frames, text, address } of listing.byLabel.values()) {
    const { latency } = totals.of(label);
    const calls = frames
      .map((frame, depth) => `${depth + 1 < frames.length ? frame.inFunction : ''} ${describeFrame(frame)}`.trim())
      .reverse();
    let parent = root;
    root.total += latency;
    for (const name of [functionName, ...calls, `${text}  (${address})`]) {
      const key = `${parent.id} ${name}`;
      let node = byPath.get(key);
      if (!node) {
        node = { id: nodes.length, name, total: 0, parent, children: [] };
        byPath.set(key, node);
        nodes.push(node);
        parent.children.push(node);
      }
      node.total += latency;
      parent = node;
    }
    parent.label = label;
  }
  return nodes;
}

export function flameOfReply(rows: [number, number, string][], totals: Float64Array): Map<number, FlameNode> {
  const nodes = new Map<number, FlameNode>(
    rows.map(([id, , name], index) => [id, { id, name, total: totals[index] ?? 0, children: [] }]),
  );
  for (const [id, parentId] of rows) {
    const [node, parent] = [nodes.get(id), nodes.get(parentId)];
    if (!node || !parent || id === 0) continue;
    node.parent = parent;
    parent.children.push(node);
  }
  return nodes;
}
