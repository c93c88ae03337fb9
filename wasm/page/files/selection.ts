/** Tells the trace among the chosen files from those that only go with it, as a user's flags would. */
import { Refusal } from '../advice';
import type { Selection } from '../trace';
import type { ChosenFile } from './chosen';
import { LISTING, withListingInPlace } from './listing';

const DESIGN = /\.mlir$|^insts\.(?:bin|txt)$/i;
const ELF = /\.elf$/i;
const SYMBOLS = /\.dSYM$/i;

/** A flag counts for a trace and its baselines alike. Symbols go by their UUID, so only they cannot be mixed up. */
const FLAGS_OF_ONE_TRACE = ['--listing', '--design', '--elf'];

const isCompanion = (item: string): boolean => [LISTING, DESIGN, ELF, SYMBOLS].some((name) => name.test(item));

function checkPaths(files: ChosenFile[]): void {
  if (files.length === 0) throw new Refusal('There is no file in that. Choose a trace, or the folder that holds one.');
  const seen = new Set<string>();
  for (const { path } of files) {
    if (seen.has(path))
      throw new Refusal(`Two of the files are called ${path}. Open one, and add the other as a baseline.`);
    seen.add(path);
  }
}

/** The flags, each with its item, for those companions that the engine does not find by itself. */
function companionFlags(companions: string[], traces: string[], files: ChosenFile[]): [string, string][] {
  const flags = companions.filter((item) => SYMBOLS.test(item)).map((item): [string, string] => ['--symbols', item]);
  const addOnly = (flag: string, name: RegExp): void => {
    const [item, other] = companions.filter((each) => name.test(each));
    if (item !== undefined && other === undefined) flags.push([flag, item]);
  };
  const [trace, otherTrace] = traces;
  const isOneItem = trace !== undefined && otherTrace === undefined;
  const isPlainFile = files.some(({ path }) => path === trace && !/\.zip$/i.test(path));
  addOnly('--listing', LISTING);
  if (isOneItem && !isPlainFile) addOnly('--design', DESIGN);
  if (isOneItem) addOnly('--elf', isPlainFile ? /^(?!core_\d+_\d+\.).*\.elf$/i : ELF);
  return flags;
}

/** The engine gets the files below `root`. */
export function arrange(chosen: ChosenFile[], root: string): Selection {
  checkPaths(chosen);
  const items = [...new Set(chosen.map(({ path }) => path.replace(/\/.*/s, '')))].sort();
  // A listing alone is a trace too, of totals.
  const hasOnlyCompanions = items.every(isCompanion);
  const traces = hasOnlyCompanions ? items : items.filter((item) => !isCompanion(item));
  const companions = hasOnlyCompanions ? [] : items.filter(isCompanion);
  const placed = withListingInPlace(chosen);
  const isListingPlaced = placed !== chosen;
  const unplaced = companions.filter((item) => !(isListingPlaced && LISTING.test(item)));
  const [first = ''] = traces;
  return {
    name: traces.length > 1 ? `${first} and ${traces.length - 1} more` : first,
    path: traces.length > 1 ? root : `${root}/${first}`,
    files: placed.map(({ path, content }) => ({ path: `${root}/${path}`, content })),
    flags: companionFlags(unplaced, traces, chosen).flatMap(([flag, item]) => [flag, `${root}/${item}`]),
  };
}

/** For each side of a diff. */
export function checkComparable({ name, flags }: Selection): void {
  const place = flags.findIndex((flag) => FLAGS_OF_ONE_TRACE.includes(flag));
  if (place < 0) return;
  const companion = flags[place + 1]?.replace(/.*\//s, '');
  throw new Refusal(
    `${companion} was opened apart from ${name}, so in a diff it would count for both traces. Open each trace as one ` +
      'folder or zip, with its files where they were written, or use `tickscope diff`.',
  );
}
