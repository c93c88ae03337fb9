/** The viewer's host in the page that is one file. */
import type { Host } from '../../viewer/src/protocol/host';
import { urlLocation } from '../../viewer/src/protocol/urlLocation';
import type { Engine } from './engine/engine';
import { hideEngineFolders } from './engine/wording';

export function pageHost(engine: Engine, lifetime: AbortSignal, onProblem: (text: string) => void): Host {
  const url = urlLocation();
  async function copy(text: string): Promise<void> {
    try {
      await navigator.clipboard.writeText(hideEngineFolders(text));
    } catch {
      onProblem('Nothing was copied: the browser does not let this page write to the clipboard.');
    }
  }
  return {
    lifetime,
    // The engine serves no other page.
    tab: () => 0,
    send: (request) => engine.send(request),
    loadLocation: () => url.loadLocation(),
    // A viewer saves with a delay, by which time another may have taken its place.
    saveLocation: (text) => lifetime.aborted || url.saveLocation(text),
    copy: (text) => void copy(text),
  };
}
