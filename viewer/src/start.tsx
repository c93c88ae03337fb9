import { render } from 'preact';
import { App } from './panes/App';
import { listenToKeys } from './panes/keys';
import { type Host, setHost } from './protocol/host';
import { followCode } from './state/code';
import { followContext } from './state/context';
import { followFrames } from './state/frames';
import { followLocation } from './state/location';
import { followPickedRow } from './state/pickedRow';
import { followProfile } from './state/profile';
import { followRegisters } from './state/registers';
import { followReport } from './state/report';
import { followSections } from './state/sections';
import { followSideBySide } from './state/sideBySide';
import { followSource } from './state/sources';
import { followStored } from './state/stored';
import { followTheme } from './state/theme';
import { followStatus } from './state/trace';

/** Once: the viewer's state lies in its modules. */
export function startViewer(host: Host, root: HTMLElement): void {
  setHost(host);
  followTheme(host.lifetime);
  // Before anything asks, since the first request names the view.
  followLocation();
  followFrames();
  followCode();
  followRegisters();
  followSource();
  followProfile();
  followPickedRow();
  followStored();
  followReport();
  followSections();
  followSideBySide();
  followContext();
  listenToKeys();
  void followStatus();
  render(<App />, root);
  host.lifetime?.addEventListener('abort', () => render(null, root));
}
