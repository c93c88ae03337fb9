/** The page for a URL without the token. Anyone on the machine can get it, so it must ask the program for nothing. */
import { render } from 'preact';
import { Reconnect } from './panes/Reconnect';
import { followTheme } from './state/theme';

followTheme();
render(
  <main class="old-link">
    <h1>This link needs the new URL</h1>
    <Reconnect why="oldLink" />
  </main>,
  document.body,
);
