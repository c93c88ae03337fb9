/** Fits the view at the end of the URL to the trace that is about to show. The viewer then restores it. */
import type { Trace } from './trace';

function changeLocation(change: (members: URLSearchParams) => void): void {
  const members = new URLSearchParams(location.hash.slice(1));
  change(members);
  history.replaceState(history.state, '', `#${members.toString()}`);
}

let isFirstTrace = true;

/** The view stays only if it came with a link, or if it was this trace's before the page was reloaded. */
export function startLocationFor({ name }: Trace): void {
  const owner: unknown = history.state;
  const keepsView = isFirstTrace && (owner === null || owner === name);
  isFirstTrace = false;
  history.replaceState(name, '', keepsView ? undefined : '#');
}

export function turnToDiff(): void {
  changeLocation((members) => {
    members.set('tab', 'Explain');
    members.set('section', 'diff');
    members.delete('against');
  });
}

export function leaveDiff(): void {
  changeLocation((members) => members.get('section') === 'diff' && members.delete('section'));
}

/** Of another view, the zoom and the selection would mean nothing. */
export function turnToView(view: number): void {
  const members = new URLSearchParams(location.hash.slice(1));
  if (members.get('view') !== String(view)) history.replaceState(history.state, '', `#view=${view}&tab=Overview`);
}
