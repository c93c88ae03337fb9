import { render } from 'preact';
import { App } from './panes/App';
import { listenToKeys } from './panes/keys';
import { followCode } from './state/code';
import { followContext } from './state/context';
import { followFrames } from './state/frames';
import { followLocation } from './state/location';
import { followProfile } from './state/profile';
import { followReport } from './state/report';
import { followSections } from './state/sections';
import { followSideBySide } from './state/sideBySide';
import { followStored } from './state/stored';
import { followTheme } from './state/theme';
import { followStatus } from './state/trace';

followTheme();
// Before anything asks, since the first request names the view.
followLocation();
followFrames();
followCode();
followProfile();
followStored();
followReport();
followSections();
followSideBySide();
followContext();
listenToKeys();
void followStatus();
render(<App />, document.body);
