/** The keys, as one table for both handling them and the `?` sheet. */
import { host } from '../protocol/host';
import { coloring } from '../state/coloring';
import { copyContext } from '../state/context';
import { heldMarker, startNamingHere, stepMarker } from '../state/markers';
import { openSheet } from '../state/panes';
import { dropPickedRow, pickedRow } from '../state/pickedRow';
import {
  clearSelection,
  fitSelection,
  selected,
  selectedLabel,
  showWhole,
  stepAlongTrack,
  stepOccurrence,
  travel,
} from '../state/selection';
import { stepInLine } from '../state/sources';
import { measurement, pan, zoom } from '../state/view';
import { dismissInListing } from './code/listingView';
import { onLeave } from './timeline/gestures';

interface Binding {
  /** As the sheet shows them. */
  keys: string;
  effect: string;
  /** By the lower-case key. Bindings without any are handled where they apply. */
  actions?: Record<string, (withShift: boolean) => void>;
}

function focusInput(name: string): boolean {
  const input = document.querySelector<HTMLInputElement>(`input[name="${name}"]`);
  input?.focus();
  input?.select();
  return input !== null;
}

/** One thing at a time, from the top. */
function dismiss(): void {
  if (!openSheet.value && dismissInListing()) return;
  if (openSheet.value) openSheet.value = undefined;
  else if (pickedRow.value) dropPickedRow();
  else if (selected.value !== undefined || selectedLabel.value !== undefined) clearSelection();
  else if (measurement.value) measurement.value = undefined;
  else heldMarker.value = undefined;
}

export const BINDINGS: Record<string, Binding[]> = {
  Timeline: [
    { keys: 'Wheel', effect: 'zoom at the pointer; with Shift, scroll the tracks' },
    { keys: 'Drag', effect: 'pan' },
    {
      keys: 'W  S',
      effect: 'zoom in, out; faster with Shift',
      actions: { w: (far) => zoom(far ? 0.75 : 0.85), s: (far) => zoom(far ? 1.35 : 1.18) },
    },
    {
      keys: 'A  D',
      effect: 'pan left, right; faster with Shift',
      actions: { a: (far) => pan(far ? -0.4 : -0.1), d: (far) => pan(far ? 0.4 : 0.1) },
    },
    { keys: 'Ctrl+drag', effect: 'measure; Ctrl+click clears it' },
    { keys: 'Alt+click', effect: 'add or remove a marker' },
    {
      keys: 'M',
      effect: 'add and name a marker at the selection, else the middle; or double-click the ruler',
      actions: { m: startNamingHere },
    },
    {
      keys: 'J  Shift+J',
      effect: 'next, previous marker; then Enter names it, Delete removes it',
      actions: { j: stepMarker },
    },
    {
      keys: 'B',
      effect: 'colour the waves by category or by cause',
      actions: { b: () => (coloring.value = coloring.value === 'cause' ? 'category' : 'cause') },
    },
    { keys: 'Click', effect: 'select; on the strip of states, the wave' },
    { keys: 'Double click', effect: 'list the occurrences' },
    { keys: 'F', effect: 'fit the measurement, else the selection', actions: { f: fitSelection } },
    { keys: '0', effect: 'show the whole trace', actions: { '0': showWhole } },
    { keys: 'N  Shift+N', effect: 'next, previous occurrence', actions: { n: stepOccurrence } },
    {
      keys: '.  ,',
      effect: 'next, previous on the track',
      actions: { '.': () => stepAlongTrack(false), ',': () => stepAlongTrack(true) },
    },
    { keys: '[  ]', effect: 'back, forward', actions: { '[': () => travel(true), ']': () => travel(false) } },
    {
      keys: 'C',
      effect: 'copy the measurement or the view, and the selection, for a chat',
      actions: { c: () => void copyContext() },
    },
    { keys: '/', effect: 'search the timeline', actions: { '/': () => focusInput('search') } },
  ],
  Listing: [
    { keys: 'Click', effect: "select the row's first execution" },
    { keys: 'Click a register', effect: 'show where its value was written, read and overwritten' },
    { keys: '↑  ↓  Enter', effect: 'move, select; with Shift, select rows and list the occurrences' },
    { keys: 'Tab', effect: 'into the row: explains its mnemonic and live registers; Enter follows a register' },
    { keys: 'Drag  Shift+click', effect: 'select rows; Ctrl+A all, Esc none' },
    { keys: 'Ctrl+C', effect: 'copy them; right click for other forms' },
    { keys: 'I  Shift+I', effect: 'next, previous instruction of the clicked source line', actions: { i: stepInLine } },
    { keys: 'Ctrl+F', effect: 'find; Enter and Shift+Enter step' },
  ],
  Tables: [
    { keys: '↑  ↓', effect: 'move; also Page Up, Page Down, Home and End' },
    { keys: 'Click  Enter', effect: 'show the row, and go where it leads; on a heading, sort' },
  ],
  'Call tree': [
    { keys: '↑  ↓', effect: 'move; also Page Up, Page Down, Home and End' },
    { keys: '→  ←', effect: 'open, close' },
    { keys: '*', effect: 'open along the heaviest path' },
    { keys: 'Click  Enter', effect: "show the function's source" },
  ],
  Map: [
    { keys: '←  →  ↑  ↓', effect: 'move between tiles' },
    { keys: 'Click  Enter', effect: "show the tile's tracks" },
  ],
  Everywhere: [
    {
      keys: '?',
      effect: 'this sheet',
      actions: { '?': () => (openSheet.value = openSheet.value === 'keys' ? undefined : 'keys') },
    },
    { keys: 'Esc', effect: 'close it; else clear the selection; else the measurement', actions: { escape: dismiss } },
  ],
};

/** A closed drop-down is no place to type in: the arrows, Enter and the space bar operate it, and our keys go on working. */
const isTyping = (event: KeyboardEvent): boolean =>
  event.target instanceof Element &&
  event.target.matches('textarea, input:not([type=checkbox], [type=radio], [type=color])');

const hasOpenMenu = (): boolean => document.querySelector('.popup:not(.tooltip, .sheet)') !== null;

export function listenToKeys(): void {
  const actions = new Map(
    Object.values(BINDINGS).flatMap((group) => group.flatMap((binding) => Object.entries(binding.actions ?? {}))),
  );
  // An Esc that closes a pane's menu does nothing else. The menu may be gone by the time that the key has bubbled up.
  let closesMenu = false;
  const noteMenu = ({ key }: KeyboardEvent): boolean => (closesMenu = key === 'Escape' && hasOpenMenu());
  const act = (event: KeyboardEvent): void => {
    if (closesMenu) return;
    const key = event.key.toLowerCase();
    const hasCommand = event.ctrlKey || event.metaKey;
    const action = actions.get(key);
    if (hasCommand && key === 'f' && !event.shiftKey && (focusInput('find') || focusInput('search'))) {
      event.preventDefault();
      event.stopPropagation();
    } else if (action && !isTyping(event) && (event.getModifierState('AltGraph') || (!hasCommand && !event.altKey))) {
      event.preventDefault();
      onLeave();
      action(event.shiftKey);
    }
  };
  window.addEventListener('keydown', noteMenu, { capture: true, signal: host.lifetime });
  document.addEventListener('keydown', act, { signal: host.lifetime });
}
