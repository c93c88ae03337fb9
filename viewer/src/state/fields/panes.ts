import { activeTab, besideReport, showsSide } from '../panes';
import { section } from '../report';
import { type Field, textField } from './field';

export const paneFields: Record<string, Field> = {
  tab: textField(activeTab),
  beside: textField(besideReport),
  section: textField(section, 'findings'),
  side: { write: () => (showsSide.value ? '' : 'off'), read: (text) => (showsSide.value = text !== 'off') },
};
