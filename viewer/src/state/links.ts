/** Where a click on a block of a report leads. */
import type { Block } from '../protocol/types';
import { showCall } from './callTree';
import { follow } from './follow';
import { jump, keepInHistory } from './history';
import { activeTab, chosenTable, OVERVIEW_TAB, REPORT_TAB, tablesShareTab, TABLES_TAB } from './panes';
import { section } from './report';
import { showWholeSection } from './sections';
import { alignedVersion, chooseVersion } from './sideBySide';
import { selectView, status } from './trace';

export const leadsSomewhere = (block: Block): boolean =>
  Boolean(block.link ?? block.section ?? block.tab ?? block.version ?? block.isRest);

keepInHistory(section, alignedVersion);

function openTab(title: string): void {
  const tables = status.value?.tables ?? [];
  const isAmongTables = tablesShareTab(tables) && tables.some((table) => table.title === title);
  if (isAmongTables) chosenTable.value = title;
  activeTab.value = isAmongTables ? TABLES_TAB : title;
}

function openView(view: number): void {
  activeTab.value = OVERVIEW_TAB;
  if (view !== status.value?.view) void selectView(view);
}

function openPane(block: Block): void {
  if (block.section) {
    activeTab.value = REPORT_TAB;
    section.value = block.section;
  } else if (block.tab) openTab(block.tab);
  else if (block.version) chooseVersion(block.version);
}

export function openBlock(block: Block): void {
  const { link } = block;
  if (link?.call) return showCall(link.call);
  if (block.section ?? block.tab ?? block.version) jump(() => openPane(block));
  else if (block.isRest) showWholeSection();
  if (link?.view !== undefined) openView(link.view);
  else if (link) void follow(link);
}
