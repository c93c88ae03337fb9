/** The tabs below the timeline. */
import type { JSX } from 'preact';
import type { Status } from '../protocol/types';
import { CALL_TREE_TAB, OVERVIEW_TAB, REPORT_TAB, tablesShareTab, TABLES_TAB } from '../state/panes';
import { Listing } from './code/Listing';
import { Occurrences } from './code/Occurrences';
import { Details } from './Details';
import { CallTree } from './profile/CallTree';
import { CodeFlame, LoaderFlame } from './profile/Flame';
import { ProfileFlame } from './profile/ProfileFlame';
import { Overview } from './report/Overview';
import { Report } from './report/Report';
import { Survey } from './report/Survey';
import { Table, Tables } from './Table';

type Tab = [title: string, pane: JSX.Element];

function tableTabs(tables: Status['tables']): Tab[] {
  if (tablesShareTab(tables)) return [[TABLES_TAB, <Tables tables={tables} />]];
  return tables.map(({ title, columns }, table) => [
    title,
    <Table key={`table ${table}`} table={table} columns={columns} />,
  ]);
}

export function tabsOf({ survey, hasOverview, hasCode, hasProfile, sections, tables, flames }: Status): Tab[] {
  const surveyTabs: Tab[] = survey ? [[survey.title, <Survey />]] : [];
  const overviewTabs: Tab[] = hasOverview ? [[OVERVIEW_TAB, <Overview />]] : [];
  const reportTabs: Tab[] = sections.length > 0 ? [[REPORT_TAB, <Report />]] : [];
  const codeTabs: Tab[] = [
    ['Disasm', <Listing />],
    ...reportTabs,
    ['Occurrences', <Occurrences />],
    ['Flame graph', <CodeFlame />],
    ['Details', <Details />],
  ];
  const profileTabs: Tab[] = [
    [CALL_TREE_TAB, <CallTree />],
    ['Flame graph', <ProfileFlame />],
  ];
  return [
    ...(survey?.comesFirst ? [...surveyTabs, ...overviewTabs] : [...overviewTabs, ...surveyTabs]),
    ...(hasCode ? codeTabs : reportTabs),
    ...(hasProfile ? profileTabs : []),
    ...tableTabs(tables),
    ...flames.map(([title, unit], flame): Tab => [
      title,
      <LoaderFlame key={`flame ${flame}`} flame={flame} unit={unit} />,
    ]),
  ];
}
