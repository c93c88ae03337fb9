/** The pane beside the tabs, and the buttons that choose it. */
import type { JSX } from 'preact';
import { clamp } from '../clamp';
import type { Status } from '../protocol/types';
import { selectedRow } from '../state/code';
import { besideReport, OVERVIEW_TAB, REPORT_TAB, showsSide, sidePane, sideWidth } from '../state/panes';
import { selected } from '../state/selection';
import { sourceFiles } from '../state/sources';
import { Listing } from './code/Listing';
import { Source } from './code/Source';
import { Details } from './Details';
import { drag } from './parts/hooks';
import { ProfileSource } from './profile/ProfileSource';

const LEAST_SIDE_WIDTH = 220;
const TITLES = { listing: 'Listing', source: 'Source', details: 'Details' };
const WHY_NO_SOURCE = 'The code has no source lines. Compile the kernel with -g or -gline-tables-only';

type Choice = keyof typeof TITLES;

interface SideProps {
  status: Status;
  tab: string | undefined;
}

const isReport = (tab: string | undefined): boolean => tab === OVERVIEW_TAB || tab === REPORT_TAB;
const isMissing = (status: Status, choice: Choice): boolean =>
  choice === 'source' && status.hasCode && sourceFiles.value.length === 0;

function choicesOf({ status, tab }: SideProps): Choice[] {
  // A pane of one view does not belong beside the report on all.
  if (tab === status.survey?.title) return [];
  if (status.hasCode) return isReport(tab) ? ['listing', 'source'] : ['source'];
  return status.hasProfile ? ['source', 'details'] : ['details'];
}

function wantedOf({ status, tab }: SideProps): string {
  if (!isReport(tab)) {
    if (!showsSide.value) return 'none';
    return status.hasCode ? 'source' : sidePane.value;
  }
  if (besideReport.value) return besideReport.value;
  // A report has the whole width until one of its links has selected something to show.
  if (status.hasCode) return selectedRow.value ? 'listing' : 'none';
  return selected.value ? 'details' : 'none';
}

function shownOf(props: SideProps): Choice | undefined {
  const wanted = wantedOf(props);
  return choicesOf(props).find((choice) => choice === wanted && !isMissing(props.status, choice));
}

/** The button of the pane that shows closes it. */
export function SideButtons(props: SideProps): JSX.Element {
  const shown = shownOf(props);
  function toggle(choice: Choice): void {
    if (isReport(props.tab)) {
      besideReport.value = choice === shown ? 'none' : choice;
      return;
    }
    showsSide.value = choice !== shown;
    if (choice !== 'listing') sidePane.value = choice;
  }
  return (
    <span class="side-buttons">
      {choicesOf(props).map((choice) => (
        <button
          key={choice}
          aria-pressed={choice === shown}
          disabled={isMissing(props.status, choice)}
          title={isMissing(props.status, choice) ? WHY_NO_SOURCE : undefined}
          onClick={() => toggle(choice)}
        >
          {TITLES[choice]}
        </button>
      ))}
    </span>
  );
}

function paneOf(status: Status, choice: Choice): JSX.Element {
  if (choice === 'listing') return <Listing />;
  if (choice === 'details') return <Details />;
  return status.hasCode ? <Source /> : <ProfileSource />;
}

export function Side(props: SideProps): JSX.Element | null {
  const shown = shownOf(props);
  if (!shown) return null;
  const resize = (): void =>
    drag((event) => (sideWidth.value = clamp(innerWidth - event.clientX, LEAST_SIDE_WIDTH, (innerWidth * 2) / 3)));
  return (
    <>
      <div class="divider upright" onPointerDown={resize} />
      <aside class={`with-${shown}`} style={{ width: sideWidth.value }}>
        {paneOf(props.status, shown)}
      </aside>
    </>
  );
}
