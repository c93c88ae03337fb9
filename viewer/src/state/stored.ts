/** Keeps markers and the palette as the program has them on disk. */
import { computed, effect } from '@preact/signals';
import { host } from '../protocol/host';
import { forgetMarkers, loadMarkers } from './markers';
import { loadPalette } from './palette';
import { loaded, onNewView, status } from './trace';

export function followStored(): void {
  const hasFiles = computed(() => loaded.value ?? (status.value?.done ? status.value.generation : undefined));
  const reload = (): void => {
    if (hasFiles.value !== undefined) void loadMarkers();
  };
  onNewView(forgetMarkers);
  effect(reload);
  void loadPalette();
  // Another viewer may have changed them meanwhile.
  window.addEventListener('focus', reload, { signal: host.lifetime });
}
