/** The columns of weights that the call tree and its source pane share. */
import type { JSX } from 'preact';
import { formatDuration, formatNumber, formatShare } from '../format';
import { profile } from '../state/profile';

export function WeightHeading({ name, meaning }: { name: string; meaning: string }): JSX.Element {
  const unit = profile.value?.unit;
  return (
    <span class="number weight-heading" title={meaning}>
      {unit === 'ns' ? name : `${name} ${unit}`}
    </span>
  );
}

/** A weight and its share of `whole`. Nothing is blank. */
export function WeightCells({ weight, whole }: { weight: number | undefined; whole: number }): JSX.Element {
  const text = weight && (profile.value?.unit === 'ns' ? formatDuration(weight, 'ns') : formatNumber(weight));
  return (
    <>
      <span class="number weight">{text || ''}</span>
      <span class="number cost share" style={{ '--share': weight ? Math.sqrt(weight / whole) : 0 }}>
        {weight ? formatShare(weight, whole) : ''}
      </span>
    </>
  );
}
