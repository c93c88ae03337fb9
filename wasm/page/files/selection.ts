/** Tells the trace among the chosen files from those that only go with it, as a user's flags would. */
import { Refusal } from '../advice';
import type { Selection } from '../trace';
import type { ChosenFile } from './chosen';

/** A name may have the mark of a copy, as in "code (1).json". */
const LISTING = /^(?:code\b.*\.json|stats.*\.csv)$/i;

/** Where several fit a flag that takes one, the engine looks for the right one beside the trace. */
const COMPANIONS = [
  { flag: '--listing', name: LISTING, takesSeveral: false },
  { flag: '--design', name: /\.mlir$|^insts\.(?:bin|txt)$/i, takesSeveral: false },
  { flag: '--elf', name: /\.elf$/i, takesSeveral: false },
  { flag: '--symbols', name: /\.dSYM$/i, takesSeveral: true },
];

const topOf = (path: string): string => path.replace(/\/.*/s, '');

function checkPaths(files: ChosenFile[]): void {
  if (files.length === 0) throw new Refusal('There is no file in that. Choose a trace, or the folder that holds one.');
  const seen = new Set<string>();
  for (const { path } of files) {
    if (seen.has(path))
      throw new Refusal(`Two of the files are called ${path}. Open one, and add the other as a baseline.`);
    seen.add(path);
  }
}

/** The engine finds a listing only under the names that rocprofv3 gives it, and not once it was copied to the streams. */
function listingBesideStreams(files: ChosenFile[], folder: string): string | undefined {
  const inside = files.filter(({ path }) => path.startsWith(`${folder}/`));
  const names = inside.map(({ path }) => path.slice(folder.length + 1)).filter((name) => !name.includes('/'));
  const listings = names.filter((name) => LISTING.test(name));
  const hasStreams = names.some((name) => /\.att(?:\.gz|\.zst)?$/i.test(name));
  return hasStreams && listings.length === 1 ? `${folder}/${listings[0]}` : undefined;
}

function nameOf(items: string[]): string {
  return items.length > 1 ? `${items[0]} and ${items.length - 1} more` : (items[0] ?? '');
}

/** The engine gets the files below `root`. */
export function arrange(chosen: ChosenFile[], root: string): Selection {
  checkPaths(chosen);
  const flags: string[] = [];
  let items = [...new Set(chosen.map(({ path }) => topOf(path)))].sort();
  for (const { flag, name, takesSeveral } of COMPANIONS) {
    const companions = items.filter((item) => name.test(item));
    if (companions.length === items.length || (companions.length > 1 && !takesSeveral)) continue;
    flags.push(...companions.flatMap((companion) => [flag, `${root}/${companion}`]));
    items = items.filter((item) => !name.test(item));
  }
  const only = items.length === 1 ? items[0] : undefined;
  const listing = only && listingBesideStreams(chosen, only);
  if (listing) flags.push('--listing', `${root}/${listing}`);
  const files = chosen.map(({ path, content }) => ({ path: `${root}/${path}`, content }));
  return { name: nameOf(items), path: only ? `${root}/${only}` : root, files, flags };
}
