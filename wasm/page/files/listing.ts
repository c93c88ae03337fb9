/**
 * Gives a thread trace's listing the name and the place that rocprofv3 would have, once a user has copied it to the
 * streams or chosen it with them. There the engine takes it for their own, and for no baseline's.
 */
import type { ChosenFile } from './chosen';

/** A name may have the mark of a copy, as in "code (1).json". */
export const LISTING = /^(?:code\b.*\.json|stats.*\.csv)$/i;

const STREAM = /_(\d+)_shader_engine_\d+_(\d+)\.att(?:\.gz|\.zst)?$/i;
const NAMED_FOR_DISPATCH = /^stats_ui_output_agent_\d+_dispatch_\d+\b/i;

/** With its last slash; empty for a file that was chosen itself. */
const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);
const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** The only listing that was chosen itself; or else the only one that lies beside streams. */
function looseListing(files: ChosenFile[], streams: ChosenFile[]): ChosenFile | undefined {
  const listings = files.filter(({ path }) => LISTING.test(nameOf(path)));
  const streamFolders = new Set(streams.map(({ path }) => folderOf(path)));
  const chosen = listings.filter(({ path }) => folderOf(path) === '');
  const loose = chosen.length > 0 ? chosen : listings.filter(({ path }) => streamFolders.has(folderOf(path)));
  return loose.length === 1 ? loose[0] : undefined;
}

/** Undefined if the listing is another dispatch's. */
function ownPlace(listing: string, stream: string): string | undefined {
  const [, agent, dispatch] = STREAM.exec(stream) ?? [];
  const decoded = `ui_output_agent_${agent}_dispatch_${dispatch}`;
  if (folderOf(listing) !== '' && folderOf(listing) !== folderOf(stream)) return undefined;
  if (/\.json$/i.test(listing)) return `${folderOf(stream)}${decoded}/code.json`;
  const named = NAMED_FOR_DISPATCH.exec(nameOf(listing))?.[0].toLowerCase();
  return named && named !== `stats_${decoded}` ? undefined : `${folderOf(stream)}stats_${decoded}.csv`;
}

/** Gives `files` itself if there is no such listing, or no stream that it can belong to. */
export function withListingInPlace(files: ChosenFile[]): ChosenFile[] {
  const streams = files.filter(({ path }) => STREAM.test(path));
  const listing = looseListing(files, streams);
  if (!listing) return files;
  const places = new Set(streams.flatMap(({ path }) => ownPlace(listing.path, path) ?? []));
  if (places.size === 0) return files;
  const others = files.filter((file) => file !== listing);
  for (const { path } of others) places.delete(path);
  return [...others, ...[...places].map((path) => ({ path, content: listing.content }))];
}
