/** The columns of weights that the call tree and its source pane share. */
import type { JSX } from 'preact';
import { formatDuration, formatNumber, formatShare } from '../../format';
import { profile } from '../../state/profile';

export function WeightHeading({ name, meaning }: { name: string; meaning: string }): JSX.Element {
  const unit = profile.value?.unit;
  return (
    <span class="number weight-heading" title={meaning}>
      {unit === 'ns' ? name : `${name} ${unit}`}
    </span>
  );
}

interface Props {
  /** Nothing is left blank. */
  weight: number | undefined;
  whole: number;
}

function textOf(weight: number | undefined): string {
  if (!weight) return '';
  return profile.value?.unit === 'ns' ? formatDuration(weight, 'ns') : formatNumber(weight);
}

const heatOf = ({ weight, whole }: Props): JSX.CSSProperties => ({ '--share': weight ? Math.sqrt(weight / whole) : 0 });

/** A weight and its share of the whole. */
export function WeightCells({ weight, whole }: Props): JSX.Element {
  return (
    <>
      <span class="number weight">{textOf(weight)}</span>
      <span class="number cost share" style={heatOf({ weight, whole })}>
        {weight ? formatShare(weight, whole) : ''}
      </span>
    </>
  );
}

/** Where room is short, the share is a tooltip. */
export function WeightCell({ weight, whole }: Props): JSX.Element {
  return (
    <span
      class="number cost weight"
      style={heatOf({ weight, whole })}
      title={weight ? formatShare(weight, whole) : undefined}
    >
      {textOf(weight)}
    </span>
  );
}
