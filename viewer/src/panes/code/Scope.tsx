/** The choice of what the costs cover, its name, and what it means for the selected row. */
import type { JSX } from 'preact';
import type { CodeRow } from '../../code/listing';
import { formatCount } from '../../format';
import { scopedRuns, selectedRow, shownCosts, wholeRuns, wholeTotals } from '../../state/code';
import {
  chooseScope,
  coverage,
  hasRecords,
  type NamedScope,
  scope,
  type ScopeKind,
  wholeName,
} from '../../state/scope';
import { missedStep, selected, selectedLabel, selectLabel } from '../../state/selection';
import { classes } from '../parts/hooks';

const HINTS: Record<ScopeKind, string> = {
  all: '',
  range: 'No range: Ctrl+drag the timeline',
  wave: 'No wave: click one, or a row',
};

/** Which range or wave the numbers beside it are for. */
export function ScopeName({ named = shownCosts.value.scope }: { named?: NamedScope }): JSX.Element | null {
  if (named.kind === 'all') return null;
  const text = named.bounds ? named.name : HINTS[named.kind];
  return (
    <span class={classes('scope-name clipped', !named.bounds && 'caution')} title={text}>
      {text}
    </span>
  );
}

export function ScopeChoice({ label }: { label: string }): JSX.Element {
  return (
    <select
      aria-label={label}
      title="The part of the trace that costs add up, and in which executions are selected and listed"
      value={scope.value.kind}
      onChange={({ currentTarget }) => chooseScope(currentTarget.value as ScopeKind)}
    >
      <option value="all">{wholeName.value}</option>
      <option value="range" disabled={!hasRecords.value}>
        measured range
      </option>
      <option value="wave" disabled={!hasRecords.value}>
        selected wave
      </option>
    </select>
  );
}

const within = ({ kind, name }: NamedScope): string => (kind === 'all' ? '' : ` in ${name}`);

function Unrecorded({ witness, where }: { witness: CodeRow; where: string }): JSX.Element {
  return (
    <>
      It ran{where}, but it leaves no record in a trace, and so has no hits or cycles.{' '}
      {hasRecords.value && (
        <button class="link" title={witness.text} onClick={() => void selectLabel(witness.label, false)}>
          Go to the nearest recorded one, {witness.address}
        </button>
      )}
    </>
  );
}

function whyNoExecution(row: CodeRow): JSX.Element | string | undefined {
  const shown = shownCosts.value.scope;
  const inWhole = wholeRuns.value[row.index];
  const run = shown.bounds ? scopedRuns.value[row.index] : inWhole;
  const where = shown.bounds ? within(shown) : '';
  const { hits } = wholeTotals.value.of(row.label);
  if (coverage.value === 'samples')
    return `${formatCount(hits, 'sample')} fell on it. Samples do not tell how often it ran.`;
  if (inWhole?.kind === 'never' && coverage.value === 'part')
    return 'It did not run in the loaded part. Whether it ran in the rest is not known.';
  if (inWhole?.kind === 'never') return 'No traced wave ran this instruction.';
  if (run?.kind === 'unrecorded') return <Unrecorded witness={run.witness} where={where} />;
  if (run?.kind === 'unknown')
    return `Whether it ran${where} is not known: it can run without leaving a record, and its neighbours do not tell.`;
  if (run?.kind === 'never') return `It did not run${where}.`;
  if (!run || hasRecords.value) return undefined;
  return `It ran ${formatCount(hits, 'time')}, but this file has only totals, and no single executions.`;
}

/** Says why the selected row has no execution to show. Undefined if it has one, or if that is not known yet. */
export function verdictOnRow(): JSX.Element | undefined {
  const row = selectedRow.value;
  const reason = row && whyNoExecution(row);
  if (!row || !reason) return undefined;
  return (
    <>
      <code>
        {row.address} {row.text.split(' ')[0]}
      </code>
      : {reason}
    </>
  );
}

export function remarkOnStep(): string | undefined {
  const miss = missedStep.value;
  if (!miss) return undefined;
  const where = miss.bounds?.track !== undefined && scope.value.kind !== 'wave' ? ' on this slot' : '';
  return `There is no ${miss.backwards ? 'earlier' : 'later'} execution${where}${within(scope.value)}.`;
}

/** It lies over the pane's lower edge, since a line of its own would move the rows between the clicks of a double one. */
function ScopeRemark(): JSX.Element | null {
  const lacksExecution = selected.value?.label !== selectedLabel.value;
  const remark = (lacksExecution && hasRecords.value && verdictOnRow()) || remarkOnStep();
  if (!remark) return null;
  return (
    <p class="scope-remark" role="status">
      {remark}
    </p>
  );
}

/** For the bar of a pane that shows costs and selects instructions. */
export function ScopePicker(): JSX.Element {
  return (
    <>
      <ScopeChoice label="Costs of" />
      <ScopeName />
      <ScopeRemark />
    </>
  );
}
