import { activeTab, besideReport, OVERVIEW_TAB, REPORT_TAB, showsSide } from '../panes';
import { section } from '../report';
import { hasCode, status } from '../trace';
import { type Field, textField } from './field';

function firstTab(): string {
  const survey = status.value?.survey;
  return survey?.comesFirst ? survey.title : OVERVIEW_TAB;
}

/** Every location names its tab. One that does not is from before the overview, and means the first tab of that time. */
const tabField: Field = {
  write: () => activeTab.value || (status.value ? firstTab() : ''),
  read: (text) => (activeTab.value = text || (hasCode.value ? 'Disasm' : REPORT_TAB)),
};

export const paneFields: Record<string, Field> = {
  tab: tabField,
  beside: textField(besideReport),
  section: textField(section, 'findings'),
  side: { write: () => (showsSide.value ? '' : 'off'), read: (text) => (showsSide.value = text !== 'off') },
};
