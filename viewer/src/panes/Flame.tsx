import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { type FlameNode, flameOfListing, flameOfReply } from '../code/flame';
import { formatNumber, formatShare } from '../format';
import { ask } from '../protocol/client';
import { listing, totals } from '../state/code';
import { selectedLabel, selectLabel } from '../state/selection';
import { loaded } from '../state/trace';
import { ScopePicker } from './Costs';
import { classes, useLoaded } from './hooks';
import { ROW_HEIGHT } from './VirtualList';

const LEAST_SHARE = 0.0015;

interface Box {
  node: FlameNode;
  depth: number;
  left: number;
  width: number;
}

/** The focus and the way to it take the whole width. Below it, the costliest come first. */
function layOut(focus: FlameNode): Box[] {
  const path: FlameNode[] = [];
  for (let node: FlameNode | undefined = focus; node; node = node.parent) path.unshift(node);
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

function Graph({
  focus,
  unit,
  onClick,
}: {
  focus: FlameNode;
  unit: string;
  onClick: (node: FlameNode) => void;
}): JSX.Element {
  const boxes = useMemo(() => layOut(focus), [focus]);
  const whole = boxes[0]?.node.total ?? 0;
  if (!(whole > 0)) return <p class="nothing">There is nothing to add up here.</p>;
  return (
    <div class="flame">
      {boxes.map(({ node, depth, left, width }) => (
        <div
          key={node.id}
          class={classes(node.label !== undefined && node.label === selectedLabel.value && 'current')}
          style={{
            '--hue': hueOf(node.text),
            top: depth * ROW_HEIGHT,
            left: `${100 * left}%`,
            width: `${100 * width}%`,
          }}
          title={`${node.text}\n${formatNumber(node.total)} ${unit}, ${formatShare(node.total, whole)}`}
          onClick={() => onClick(node)}
        >
          {width > 0.015 && node.text}
        </div>
      ))}
    </div>
  );
}

/** Latency by inlined source stack, down to instructions. */
export function CodeFlame(): JSX.Element {
  const nodes = useMemo(() => flameOfListing(listing.value, totals.value), [listing.value, totals.value]);
  const [focusId, setFocusId] = useState(0);
  const focus = nodes[focusId]?.total ? nodes[focusId] : nodes[0];
  const onClick = ({ id, label }: FlameNode): void =>
    label === undefined ? setFocusId(id) : void selectLabel(label, false);
  return (
    <div class="pane">
      <div class="bar">
        <ScopePicker />
        <span class="dim">Latency by inlined source. Click to zoom in or out, or to select an instruction.</span>
      </div>
      {focus && <Graph focus={focus} unit="cycles" onClick={onClick} />}
    </div>
  );
}

export function LoaderFlame({ flame, unit }: { flame: number; unit: string }): JSX.Element {
  const [focusId, setFocusId] = useState(0);
  const focus = useLoaded(async () => {
    const reply = await ask('flame', { flame, focus: focusId });
    return reply && flameOfReply(reply.nodes, new Float64Array(reply.binary.buffer)).get(focusId);
  }, [focusId, loaded.value]);
  return <div class="pane">{focus && <Graph focus={focus} unit={unit} onClick={({ id }) => setFocusId(id)} />}</div>;
}
