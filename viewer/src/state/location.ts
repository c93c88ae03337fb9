/** The view as text, for the URL or the editor's state, and back. */
import { batch, effect, untracked } from '@preact/signals';
import { wantedView } from '../protocol/client';
import { host } from '../protocol/host';
import { listingFields } from './fields/listing';
import { paneFields } from './fields/panes';
import { reportFields } from './fields/report';
import { selectionFields } from './fields/selection';
import { tableFields } from './fields/tables';
import { timelineFields } from './fields/timeline';
import { loaded, onReload, selectView, status } from './trace';

const SAVE_DELAY_MS = 180;

const fields = {
  ...timelineFields,
  ...selectionFields,
  ...listingFields,
  ...paneFields,
  ...reportFields,
  ...tableFields,
};

function write(): string {
  const members = Object.entries(fields).map(([name, field]) => [name, field.write()]);
  const view = status.value && status.value.views.length > 1 ? String(status.value.view) : '';
  return new URLSearchParams([['view', view], ...members].filter(([, value]) => value)).toString();
}

function viewIn(saved: URLSearchParams): number | undefined {
  const text = saved.get('view') ?? '';
  return /^\d+$/.test(text) ? Number(text) : undefined;
}

export function followLocation(): void {
  /** What is still to be restored. It waits for its view to load, and nothing is saved meanwhile. */
  let pending: URLSearchParams | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function restore(): void {
    const [current, wanted, saved] = [status.value, wantedView.value, pending];
    if (!current || !saved) return;
    const view = viewIn(saved);
    const hasPickedAnother = view !== undefined && view < current.views.length && view !== wanted;
    if (hasPickedAnother) {
      pending = undefined;
    } else if (current.view === wanted && loaded.value !== undefined) {
      pending = undefined;
      untracked(() =>
        batch(() => Object.entries(fields).forEach(([name, field]) => field.read(saved.get(name) ?? ''))),
      );
    }
  }

  function load(): void {
    clearTimeout(timer);
    const text = host.loadLocation();
    const saved = new URLSearchParams(text);
    const [current, view] = [status.peek(), viewIn(saved)];
    pending = undefined;
    // The first request names the view, so that no other is loaded in vain.
    if (!current) wantedView.value = view;
    else if (view !== undefined && view !== wantedView.peek() && view < current.views.length) void selectView(view);
    if (text) pending = saved;
    restore();
  }

  load();
  onReload(() => (pending ??= new URLSearchParams(write())));
  window.addEventListener('hashchange', load, { signal: host.lifetime });
  effect(restore);
  effect(() => {
    const text = write();
    clearTimeout(timer);
    if (!pending) timer = setTimeout(() => host.saveLocation(text), SAVE_DELAY_MS);
  });
}
