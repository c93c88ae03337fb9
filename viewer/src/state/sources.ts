/** The source files that the listing names, and the user's place in them. */
import { batch, computed, effect, signal, untracked } from '@preact/signals';
import type { CodeRow } from '../code/listing';
import { listing, selectedRow, shownCosts, tintedLine, wholeTotals } from './code';
import { moveCount } from './selected';
import { selectFirstExecution } from './selection';
import { onNewView } from './trace';
import { inTurn } from './turns';

export interface SourceFile {
  path: string;
  instructions: number;
  /** An instruction whose stack names it: the program takes no paths. */
  namedBy: { label: number; depth: number };
}

/** Those with the most instructions first. */
export const sourceFiles = computed(() => {
  const files = new Map<string, SourceFile>();
  for (const { frames, label } of listing.value.byLabel.values())
    frames.forEach(({ file: path }, depth) => {
      const file = files.get(path) ?? { path, instructions: 0, namedBy: { label, depth } };
      if (depth === 0) file.instructions++;
      files.set(path, file);
    });
  return [...files.values()].sort((a, b) => b.instructions - a.instructions);
});

/** The file that the source pane shows, and the frame of the selected instruction that it marks. */
export const chosenSource = signal<{ path: string; depth?: number } | undefined>(undefined);
export const shownFile = computed(
  () => sourceFiles.value.find(({ path }) => path === chosenSource.value?.path) ?? sourceFiles.value[0],
);
/** A line's cost includes the code that is inlined into it. */
export const withInlined = signal(true);
export const sourceScroll = signal(0);
/** Where the pane has yet to scroll to, once it has the text. */
export const wantedLine = signal<number | 'costliest' | undefined>('costliest');

export const markedFrame = computed(() => {
  const frames = selectedRow.value?.frames ?? [];
  const path = shownFile.value?.path;
  const frame = frames[chosenSource.value?.depth ?? -1];
  return frame?.file === path ? frame : frames.find(({ file }) => file === path);
});

export function showSource(path: string, depth?: number): void {
  batch(() => {
    chosenSource.value = { path, depth };
    wantedLine.value = markedFrame.value?.line ?? 'costliest';
  });
}

/** The depth at which a row's stack has the clicked line; -1 if it does not. */
function depthOfTinted({ frames }: CodeRow): number {
  const tinted = tintedLine.value;
  return frames.findIndex(({ file, line }) => file === tinted?.file && line === tinted.line);
}

/** The instructions that make up the clicked line's cost, the costliest in the scope first. */
export const lineRows = computed(() => {
  if (!tintedLine.value) return [];
  const costs = shownCosts.value.totals ?? wholeTotals.value;
  const deepest = withInlined.value ? Infinity : 0;
  const rows = listing.value.rows.filter((row) => depthOfTinted(row) >= 0 && depthOfTinted(row) <= deepest);
  const latencies = new Map(rows.map((row) => [row, costs.of(row.label).latency]));
  return rows.sort((a, b) => (latencies.get(b) ?? 0) - (latencies.get(a) ?? 0));
});
/** The selected one among those; -1 if it is none of them. */
export const lineRowIndex = computed(() => lineRows.value.findIndex((row) => row === selectedRow.value));

async function selectLineRow(index: number): Promise<void> {
  const rows = lineRows.value;
  const row = rows[(index + rows.length) % rows.length];
  if (row) await selectFirstExecution(row.label, false);
}

/** Selects the clicked line's next costliest instruction, or the one before. */
export function stepInLine(backwards: boolean): void {
  void inTurn(() => selectLineRow(backwards ? Math.max(lineRowIndex.value, 0) - 1 : lineRowIndex.value + 1));
}

/** Tints a line's instructions and selects the costliest. Picking it again steps to the next. */
export function pickLine(file: string, line: number): void {
  void inTurn(() => {
    const isAgain = tintedLine.value?.file === file && tintedLine.value.line === line;
    tintedLine.value = { file, line };
    return selectLineRow(isAgain ? lineRowIndex.value + 1 : 0);
  });
}

let restoredAt: number | undefined;

/** The place that a saved view gives the pane stays when that view's selection arrives. Without one, it follows. */
export function restoreSourceScroll(scroll: number | undefined): void {
  restoredAt = scroll === undefined ? undefined : moveCount.peek();
  if (scroll === undefined) return;
  sourceScroll.value = Math.max(scroll, 0);
  wantedLine.value = undefined;
}

/** An instruction of the clicked line leaves the pane at that line, also if it was inlined from elsewhere. */
function followRow(row: CodeRow): void {
  const depth = Math.max(depthOfTinted(row), 0);
  const frame = row.frames[depth];
  if (frame) showSource(frame.file, depth);
}

export function followSource(): void {
  onNewView(() => {
    chosenSource.value = restoredAt = undefined;
    wantedLine.value = 'costliest';
  });
  effect(() => {
    const row = selectedRow.value;
    if (row && moveCount.peek() !== restoredAt) untracked(() => followRow(row));
  });
}
