/** The page that is one file: the viewer, the engine in a worker, and maybe an exported trace. */
import { render } from 'preact';
import { followTheme } from '../../viewer/src/state/theme';
import { Page } from './screens/Page';
import { openPage } from './showing';

followTheme();
// This runs before the trace's text has been read, so that a file that was cut anywhere in it can say so.
document.getElementById('without-script')?.remove();
render(<Page />, document.getElementById('page') as HTMLElement);
document.addEventListener('DOMContentLoaded', () => void openPage());
