import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { clamp } from '../clamp';
import type { Status } from '../protocol/types';
import { activeTab, lowerHeight, showsSide, sideWidth } from '../state/panes';
import { sourceFiles } from '../state/sources';
import { REPORT_TAB } from '../state/report';
import { status } from '../state/trace';
import { Details, Tooltip } from './Details';
import { CodeFlame, LoaderFlame } from './Flame';
import { drag } from './hooks';
import { Listing } from './Listing';
import { Notes } from './Notes';
import { Occurrences } from './Occurrences';
import { Report } from './Report';
import { Sheet } from './Sheets';
import { Source } from './Source';
import { Table } from './Table';
import { Timeline } from './Timeline';
import { Toolbar } from './Toolbar';

const LEAST_LOWER_HEIGHT = 120;
const LEAST_SIDE_WIDTH = 220;

function tabsOf({ hasCode, sections, tables, flames }: Status): [string, JSX.Element][] {
  const reportTabs: [string, JSX.Element][] = sections.length > 0 ? [[REPORT_TAB, <Report />]] : [];
  const codeTabs: [string, JSX.Element][] = [
    ['Disasm', <Listing />],
    ...reportTabs,
    ['Occurrences', <Occurrences />],
    ['Flame graph', <CodeFlame />],
    ['Details', <Details />],
  ];
  return [
    ...(hasCode ? codeTabs : reportTabs),
    ...tables.map(({ title, columns }, table): [string, JSX.Element] => [
      title,
      <Table key={`table ${table}`} table={table} columns={columns} />,
    ]),
    ...flames.map(([title, unit], flame): [string, JSX.Element] => [
      title,
      <LoaderFlame key={`flame ${flame}`} flame={flame} unit={unit} />,
    ]),
  ];
}

function Lower({ status }: { status: Status }): JSX.Element {
  const tabs = tabsOf(status);
  const [title, pane] = tabs.find(([each]) => each === activeTab.value) ?? tabs[0] ?? [];
  const lacksSource = status.hasCode && sourceFiles.value.length === 0;
  const resizeSide = (): void =>
    drag((event) => (sideWidth.value = clamp(innerWidth - event.clientX, LEAST_SIDE_WIDTH, (innerWidth * 2) / 3)));
  return (
    <section class="lower" style={{ flexBasis: lowerHeight.value }}>
      <div class="main-pane">
        <div class="bar tabs" role="tablist">
          {tabs.map(([each]) => (
            <button key={each} role="tab" aria-selected={each === title} onClick={() => (activeTab.value = each)}>
              {each}
            </button>
          ))}
          <span class="spacer" />
          <button
            aria-pressed={showsSide.value && !lacksSource}
            disabled={lacksSource}
            title={
              lacksSource ? 'The code has no source lines. Compile the kernel with -g or -gline-tables-only' : undefined
            }
            onClick={() => (showsSide.value = !showsSide.value)}
          >
            {status.hasCode ? 'Source' : 'Details'}
          </button>
        </div>
        {pane}
      </div>
      {showsSide.value && !lacksSource && (
        <>
          <div class="divider upright" onPointerDown={resizeSide} />
          <aside style={{ width: sideWidth.value }}>{status.hasCode ? <Source /> : <Details />}</aside>
        </>
      )}
    </section>
  );
}

export function App(): JSX.Element {
  const current = status.value;
  useEffect(() => {
    document.title = current ? `${(current.title || current.path).slice(0, 100)} – Tickscope` : 'Tickscope';
  }, [current?.title, current?.path]);
  const resizeLower = (): void =>
    drag((event) => (lowerHeight.value = clamp(innerHeight - event.clientY, LEAST_LOWER_HEIGHT, innerHeight - 160)));
  return (
    <main data-state={current?.state}>
      {current && <Toolbar status={current} />}
      <Notes status={current} />
      {current && (
        <>
          <Timeline />
          <div class="divider" onPointerDown={resizeLower} />
          <Lower key={current.generation} status={current} />
        </>
      )}
      <Tooltip />
      <Sheet />
    </main>
  );
}
