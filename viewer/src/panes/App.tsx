import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { clamp } from '../clamp';
import type { Status } from '../protocol/types';
import { activeTab, lowerHeight, showsSide, sidePane, sideWidth } from '../state/panes';
import { sourceFiles } from '../state/sources';
import { REPORT_TAB } from '../state/report';
import { showsTileMap } from '../state/tileMap';
import { status } from '../state/trace';
import { CallTree } from './CallTree';
import { Details, Tooltip } from './Details';
import { CodeFlame, LoaderFlame } from './Flame';
import { drag } from './hooks';
import { Listing } from './Listing';
import { Notes } from './Notes';
import { Occurrences } from './Occurrences';
import { ProfileFlame } from './ProfileFlame';
import { ProfileSource } from './ProfileSource';
import { Report } from './Report';
import { Sheet } from './Sheets';
import { Source } from './Source';
import { Table, Tables } from './Table';
import { TileMap } from './TileMap';
import { Timeline } from './Timeline';
import { Toolbar } from './Toolbar';

const LEAST_LOWER_HEIGHT = 120;
const LEAST_SIDE_WIDTH = 220;
/** Tables share one tab if they are more, or if their titles together are longer. */
const MAX_TABLE_TABS = 6;
const MAX_TABLE_TAB_LETTERS = 70;

type Tab = [title: string, pane: JSX.Element];

function tableTabs(tables: Status['tables']): Tab[] {
  const letters = tables.reduce((sum, { title }) => sum + title.length, 0);
  if (tables.length > MAX_TABLE_TABS || letters > MAX_TABLE_TAB_LETTERS)
    return [['Tables', <Tables tables={tables} />]];
  return tables.map(({ title, columns }, table) => [
    title,
    <Table key={`table ${table}`} table={table} columns={columns} />,
  ]);
}

function tabsOf({ hasCode, hasProfile, sections, tables, flames }: Status): Tab[] {
  const reportTabs: Tab[] = sections.length > 0 ? [[REPORT_TAB, <Report />]] : [];
  const codeTabs: Tab[] = [
    ['Disasm', <Listing />],
    ...reportTabs,
    ['Occurrences', <Occurrences />],
    ['Flame graph', <CodeFlame />],
    ['Details', <Details />],
  ];
  const profileTabs: Tab[] = [
    ['Call tree', <CallTree />],
    ['Flame graph', <ProfileFlame />],
  ];
  return [
    ...(hasCode ? codeTabs : reportTabs),
    ...(hasProfile ? profileTabs : []),
    ...tableTabs(tables),
    ...flames.map(([title, unit], flame): Tab => [
      title,
      <LoaderFlame key={`flame ${flame}`} flame={flame} unit={unit} />,
    ]),
  ];
}

/** Beside a profile there are two side panes. The button of the one that shows closes it. */
function SideButton({ pane, title }: { pane: typeof sidePane.value; title: string }): JSX.Element {
  const isShown = showsSide.value && sidePane.value === pane;
  const onClick = (): void => {
    showsSide.value = !isShown;
    sidePane.value = pane;
  };
  return (
    <button aria-pressed={isShown} onClick={onClick}>
      {title}
    </button>
  );
}

function SideButtons({ status, lacksSource }: { status: Status; lacksSource: boolean }): JSX.Element {
  if (status.hasProfile)
    return (
      <>
        <SideButton pane="source" title="Source" />
        <SideButton pane="details" title="Details" />
      </>
    );
  return (
    <button
      aria-pressed={showsSide.value && !lacksSource}
      disabled={lacksSource}
      title={lacksSource ? 'The code has no source lines. Compile the kernel with -g or -gline-tables-only' : undefined}
      onClick={() => (showsSide.value = !showsSide.value)}
    >
      {status.hasCode ? 'Source' : 'Details'}
    </button>
  );
}

function Side({ status }: { status: Status }): JSX.Element {
  if (status.hasCode) return <Source />;
  return status.hasProfile && sidePane.value === 'source' ? <ProfileSource /> : <Details />;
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
          <span class="side-buttons">
            <SideButtons status={status} lacksSource={lacksSource} />
          </span>
        </div>
        {pane}
      </div>
      {showsSide.value && !lacksSource && (
        <>
          <div class="divider upright" onPointerDown={resizeSide} />
          <aside style={{ width: sideWidth.value }}>
            <Side status={status} />
          </aside>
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
          <div class="upper">
            <Timeline />
            {current.hasTileMap && showsTileMap.value && <TileMap key={current.generation} />}
          </div>
          <div class="divider" onPointerDown={resizeLower} />
          <Lower key={current.generation} status={current} />
        </>
      )}
      <Tooltip />
      <Sheet />
    </main>
  );
}
