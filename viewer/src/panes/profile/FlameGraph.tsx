/** Draws any tree of weights as a flame graph, from the top down. */
import type { Signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import { formatShare } from '../../format';
import { useScroll } from '../parts/hooks';
import { ROW_HEIGHT } from '../parts/VirtualList';

const LEAST_SHARE = 0.0015;

interface Weighed<Node> {
  name: string;
  total: number;
  parent?: Node;
  children: Node[];
}

interface Box<Node> {
  node: Node;
  depth: number;
  left: number;
  width: number;
}

/** The focus and the way to it take the whole width. Below it, the costliest come first. */
function layOut<Node extends Weighed<Node>>(focus: Node): Box<Node>[] {
  const path: Node[] = [];
  for (let node: Node | undefined = focus; node; node = node.parent) path.unshift(node);
  const boxes = path.map((node, depth) => ({ node, depth, left: 0, width: 1 }));
  for (let next = boxes.length - 1, box = boxes[next]; box; box = boxes[++next]) {
    let left = box.left;
    for (const node of [...box.node.children].sort((a, b) => b.total - a.total)) {
      const width = node.total / focus.total;
      if (width >= LEAST_SHARE) boxes.push({ node, depth: box.depth + 1, left, width });
      left += width;
    }
  }
  return boxes;
}

/** By the first word, so that a function has one colour wherever it is. */
const hueOf = (text: string): number =>
  [...(text.split(' ')[0] ?? '')].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);

interface Props<Node> {
  focus: Node;
  scroll: Signal<number>;
  format: (total: number) => string;
  /** A further line for the tooltip. */
  remarkOn?: (node: Node) => string;
  classOf?: (node: Node) => string;
  onClick: (node: Node) => void;
}

export function FlameGraph<Node extends Weighed<Node>>(props: Props<Node>): JSX.Element {
  const { focus, scroll, format, remarkOn, classOf, onClick } = props;
  const boxes = useMemo(() => layOut(focus), [focus]);
  const scroller = useRef<HTMLDivElement>(null);
  const onScroll = useScroll(scroller, scroll);
  const whole = boxes[0]?.node.total ?? 0;
  if (!(whole > 0)) return <p class="nothing">There is nothing to add up here.</p>;
  const titleOf = (node: Node): string =>
    [node.name, remarkOn?.(node), `${format(node.total)}, ${formatShare(node.total, whole)}`]
      .filter(Boolean)
      .join('\n');
  return (
    <div class="flame" ref={scroller} onScroll={onScroll}>
      {boxes.map(({ node, depth, left, width }, index) => (
        <div
          key={index}
          class={classOf?.(node)}
          style={{
            '--hue': hueOf(node.name),
            top: depth * ROW_HEIGHT,
            left: `${100 * left}%`,
            width: `${100 * width}%`,
          }}
          title={titleOf(node)}
          onClick={() => onClick(node)}
        >
          {width > 0.015 && node.name}
        </div>
      ))}
    </div>
  );
}
