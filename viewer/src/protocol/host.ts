/** What differs between a served page, an editor and the page that is one file. */
import type { Selection, SourceLine } from './types';

/** Nothing answers on the page's port, or a later run does, which has another token. */
export class LostContact extends Error {
  constructor(readonly why: 'stopped' | 'restarted') {
    super(`Tickscope has ${why}.`);
  }
}

export interface Host {
  /** Tells this page from the others that the program serves. */
  tab(): number;
  send(request: string): Promise<Uint8Array>;
  loadLocation(): string;
  saveLocation(location: string): void;
  copy(text: string): void;
  /** Only an editor has these three. It may change what the program shows. */
  tell?(selection: Selection): void;
  edit?(line: SourceLine): void;
  onChange?: () => void;
  /** Only a page that outlives its viewer has this. Once it aborts, the viewer no longer listens to that page. */
  lifetime?: AbortSignal;
}

export let host: Host;

/** Once, before anything else of the viewer runs. */
export function setHost(chosen: Host): void {
  host = chosen;
}
