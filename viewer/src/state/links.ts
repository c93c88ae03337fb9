/** Where a click on a block of a report leads. */
import { batch } from '@preact/signals';
import type { Block } from '../protocol/types';
import { follow } from './follow';
import { activeTab, chosenTable, OVERVIEW_TAB, REPORT_TAB, tablesShareTab, TABLES_TAB } from './panes';
import { section } from './report';
import { showWholeSection } from './sections';
import { selectView, status } from './trace';

export const leadsSomewhere = (block: Block): boolean =>
  Boolean(block.link ?? block.section ?? block.tab ?? block.isRest);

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

export function openBlock(block: Block): void {
  batch(() => {
    if (block.section) {
      activeTab.value = REPORT_TAB;
      section.value = block.section;
    } else if (block.tab) openTab(block.tab);
    else if (block.isRest) showWholeSection();
  });
  if (block.link?.view !== undefined) openView(block.link.view);
  else if (block.link) void follow(block.link);
}
