/** Keeps the view at the end of the page's URL. */
import type { Host } from './host';

export function urlLocation(): Pick<Host, 'loadLocation' | 'saveLocation'> {
  let knownHash = location.hash;
  return {
    loadLocation: () => (knownHash = location.hash).slice(1),
    saveLocation(text) {
      // A URL that the user has just entered is about to be loaded.
      if (location.hash !== knownHash) return;
      history.replaceState(history.state, '', `#${text}`);
      knownHash = location.hash;
    },
  };
}
