import { render } from 'preact';
import { App } from './panes/App';
import { listenToKeys } from './panes/keys';
import { followCode } from './state/code';
import { followFrames } from './state/frames';
import { followLocation } from './state/location';
import { followStored } from './state/stored';
import { followTheme } from './state/theme';
import { followStatus } from './state/trace';

followTheme();
followFrames();
followCode();
followStored();
followLocation();
listenToKeys();
void followStatus();
render(<App />, document.body);
