import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { type FlameNode, flameOfListing, flameOfReply } from '../code/flame';
import { formatNumber } from '../format';
import { ask } from '../protocol/client';
import { listing, totals } from '../state/code';
import { selectedLabel, selectLabel } from '../state/selection';
import { loaded } from '../state/trace';
import { ScopePicker } from './Costs';
import { FlameGraph } from './FlameGraph';
import { classes, useLoaded } from './hooks';

const formatIn = (unit: string) => (total: number) => `${formatNumber(total)} ${unit}`;

/** Latency by inlined source stack, down to instructions. */
export function CodeFlame(): JSX.Element {
  const nodes = useMemo(() => flameOfListing(listing.value, totals.value), [listing.value, totals.value]);
  const [focusId, setFocusId] = useState(0);
  const focus = nodes[focusId]?.total ? nodes[focusId] : nodes[0];
  const onClick = ({ id, label }: FlameNode): void =>
    label === undefined ? setFocusId(id) : void selectLabel(label, false);
  const current = selectedLabel.value;
  const classOf = ({ label }: FlameNode): string => classes(label !== undefined && label === current && 'current');
  return (
    <div class="pane">
      <div class="bar">
        <ScopePicker />
        <span class="dim">Latency by inlined source. Click to zoom in or out, or to select an instruction.</span>
      </div>
      {focus && <FlameGraph focus={focus} format={formatIn('cycles')} classOf={classOf} onClick={onClick} />}
    </div>
  );
}

export function LoaderFlame({ flame, unit }: { flame: number; unit: string }): JSX.Element {
  const [focusId, setFocusId] = useState(0);
  const focus = useLoaded(async () => {
    const reply = await ask('flame', { flame, focus: focusId });
    return reply && flameOfReply(reply.nodes, new Float64Array(reply.binary.buffer)).get(focusId);
  }, [focusId, loaded.value]);
  return (
    <div class="pane">
      {focus && <FlameGraph focus={focus} format={formatIn(unit)} onClick={({ id }) => setFocusId(id)} />}
    </div>
  );
}
