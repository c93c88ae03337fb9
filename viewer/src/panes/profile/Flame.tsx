import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { type FlameNode, flameOfListing, flameOfReply } from '../../code/flame';
import { formatNumber } from '../../format';
import { ask } from '../../protocol/client';
import { listing, totals } from '../../state/code';
import { CODE_FLAME, flamePlace } from '../../state/flames';
import { selectedLabel, selectLabel } from '../../state/selection';
import { loaded, status } from '../../state/trace';
import { ScopePicker } from '../code/Costs';
import { classes, useLoaded } from '../parts/hooks';
import { FlameGraph } from './FlameGraph';

const formatIn = (unit: string) => (total: number) => `${formatNumber(total)} ${unit}`;

/** A hash of the names that lead to the node. Its id depends on the order in which the code happened to load. */
function keyOf({ name, parent }: FlameNode): number {
  let key = parent ? keyOf(parent) : 0;
  for (const letter of `/${name}`) key = (key * 131 + letter.charCodeAt(0)) % 999_999_999_989;
  return key;
}

/** Latency by inlined source stack, down to instructions. */
export function CodeFlame(): JSX.Element {
  const nodes = useMemo(() => flameOfListing(listing.value, totals.value), [listing.value, totals.value]);
  const place = flamePlace(CODE_FLAME);
  const [key] = place.focus.value;
  const focus = useMemo(
    () =>
      (key === undefined
        ? undefined
        : nodes.find((node) => node.total > 0 && node.label === undefined && keyOf(node) === key)) ?? nodes[0],
    [nodes, key],
  );
  const onClick = (node: FlameNode): void => {
    if (node.label !== undefined) void selectLabel(node.label, false);
    else place.focus.value = node.parent ? [keyOf(node)] : [];
  };
  const current = selectedLabel.value;
  const classOf = ({ label }: FlameNode): string => classes(label !== undefined && label === current && 'current');
  return (
    <div class="pane">
      <div class="bar">
        <ScopePicker />
        <span class="dim">Latency by inlined source. Click to zoom in or out, or to select an instruction.</span>
      </div>
      {focus && (
        <FlameGraph
          focus={focus}
          scroll={place.scroll}
          format={formatIn('cycles')}
          classOf={classOf}
          onClick={onClick}
        />
      )}
    </div>
  );
}

export function LoaderFlame({ flame, unit }: { flame: number; unit: string }): JSX.Element {
  const place = flamePlace(status.value?.flames[flame]?.[0] ?? '');
  const [focusId = 0] = place.focus.value;
  const focus = useLoaded(async () => {
    const reply = await ask('flame', { flame, focus: focusId });
    return reply && flameOfReply(reply.nodes, new Float64Array(reply.binary.buffer)).get(reply.focus);
  }, [focusId, loaded.value]);
  return (
    <div class="pane">
      <div class="bar dim">Click to zoom in or out.</div>
      {focus && (
        <FlameGraph
          focus={focus}
          scroll={place.scroll}
          format={formatIn(unit)}
          onClick={({ id }) => (place.focus.value = id ? [id] : [])}
        />
      )}
    </div>
  );
}
