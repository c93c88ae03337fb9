/** In the worker: the exported markers go into the engine's store, and what the user changes there goes to the page. */
import { splitReply } from '../../../viewer/src/protocol/reply';
import type { Queries, Status } from '../../../viewer/src/protocol/types';
import type { Session } from '../../session';
import type { ExportedMarker } from '../trace';
import type { StoredChange } from './messages';

export class EngineStore {
  private known: Map<string, string>;

  constructor(
    private readonly session: Session,
    private readonly exported: ExportedMarker[],
  ) {
    this.known = this.texts();
  }

  /** Gives the shown view its exported markers, unless it has a file of markers already. */
  addExportedMarkers(): void {
    if (this.exported.length === 0) return;
    const { file } = this.ask<Queries['markers'][1]>({ query: 'markers' });
    if (!file || [...this.known.keys()].some((path) => path.endsWith(file))) return;
    const shown = this.ask<Status>({ query: 'status' }).view;
    for (const { view, time, name = '' } of this.exported)
      if (view === shown) this.ask({ query: 'markers', change: 'name', time, name });
    this.known = this.texts();
  }

  /** Since the last call. */
  takeChanges(): StoredChange[] {
    const before = this.known;
    this.known = this.texts();
    const changed = [...this.known].filter(([path, text]) => text !== before.get(path));
    return changed.map(([path, text]) => ({ path, text, before: before.get(path) }));
  }

  private ask<Members>(request: object): Partial<Members> {
    return splitReply<Members>(this.session.answer(JSON.stringify(request))).members;
  }

  private texts(): Map<string, string> {
    return new Map(this.session.storedFiles().map(({ path, text }) => [path, text]));
  }
}
