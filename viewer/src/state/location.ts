/** The view as text, for the URL or the editor's state, and back. */
import { batch, effect, untracked } from '@preact/signals';
import { host } from '../protocol/host';
import { listingFields } from './fields/listing';
import { paneFields } from './fields/panes';
import { reportFields } from './fields/report';
import { selectionFields } from './fields/selection';
import { tableFields } from './fields/tables';
import { timelineFields } from './fields/timeline';
import { loaded, selectView, status } from './trace';

const SAVE_DELAY_MS = 180;

const fields = { ...timelineFields, ...selectionFields, ...listingFields, ...paneFields, ...reportFields, ...tableFields };

function write(): string {
  const members = Object.entries(fields).map(([name, field]) => [name, field.write()]);
  const view = status.value && status.value.views.length > 1 ? String(status.value.view) : '';
  return new URLSearchParams([['view', view], ...members].filter(([, value]) => value)).toString();
}

export function followLocation(): void {
  /** What is still to be restored. It waits for its view to load, and nothing is saved meanwhile. */
  let pending: URLSearchParams | undefined;
  let hasAskedForView = false;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function restore(): void {
    const [current, saved] = [status.value, pending];
    if (!current || !saved) return;
    const view = Number(saved.get('view') ?? current.view);
    if (view !== current.view && current.views[view] !== undefined) {
      if (!hasAskedForView) void selectView(view);
      hasAskedForView = true;
    } else if (loaded.value !== undefined) {
      pending = undefined;
      untracked(() =>
        batch(() => Object.entries(fields).forEach(([name, field]) => field.read(saved.get(name) ?? ''))),
      );
    }
  }

  function load(): void {
    clearTimeout(timer);
    const text = host.loadLocation();
    pending = text ? new URLSearchParams(text) : undefined;
    hasAskedForView = false;
    restore();
  }

  load();
  window.addEventListener('hashchange', load);
  effect(restore);
  effect(() => {
    const text = write();
    clearTimeout(timer);
    if (!pending) timer = setTimeout(() => host.saveLocation(text), SAVE_DELAY_MS);
  });
}
