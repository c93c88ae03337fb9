/** The live registers of the listing, and the operand whose value is being followed. */
import { batch, computed, effect, signal } from '@preact/signals';
import { LiveCounts } from '../code/live';
import { splitRegisters } from '../code/registers';
import { marksByLabel, tellStory } from '../code/valueStory';
import { ask, latestOnly } from '../protocol/client';
import type { InstructionReply, RegisterUse, RegisterUsesReply, SliceId, ValueLink } from '../protocol/types';
import { hasTotals, listing, selectedRow, wholeTotals } from './code';
import { scope } from './scope';
import { fetchAndSelect, selected } from './selection';
import { onNewView } from './trace';
import { inTurn } from './turns';

export const liveCounts = signal<LiveCounts | undefined>(undefined);

export interface Followed {
  /** The row's index in the listing. */
  row: number;
  /** The register as the row shows it. */
  token: string;
  /** Undefined is the first with that token. */
  operand?: number;
  /** The slice that was selected at the time. The value stays the same when the selection moves on. */
  near?: SliceId;
}

export const followed = signal<Followed | undefined>(undefined);

export interface Value {
  followed: Followed;
  operand: number;
  use: RegisterUse;
  reply: RegisterUsesReply;
}

const answeredValue = signal<Value | undefined>(undefined);
/** The last one stays until the next has come, so that the rows do not move twice. */
export const value = computed(() => followed.value && answeredValue.value);
export const story = computed(() => (value.value ? tellStory(value.value.reply, value.value.use) : []));
export const valueMarks = computed(() => marksByLabel(story.value));

/** Of the selected row. */
export const implicitOperands = signal<{ label: number; operands: InstructionReply['implicit'] } | undefined>(
  undefined,
);

export function toggleFollowed(row: number, operand: number, token: string): void {
  const shown = value.value;
  const slice = selected.value;
  const near = slice && { track: slice.track, level: slice.level, index: slice.index };
  const hasMovedOn = slice?.label === listing.value.rows[row]?.label && slice?.index !== shown?.reply.origin?.index;
  const isShown = shown?.followed.row === row && shown.operand === operand && !hasMovedOn;
  followed.value = isShown ? undefined : { row, token, operand, near };
}

/** Selects a link's nearest execution. From one of its executions it goes on to the next, and then round again. */
export function visitLink({ label, place, firstIndex = 0, endIndex = 0 }: ValueLink): void {
  void inTurn(async () => {
    if (!place) return;
    const from = selected.value;
    const isWithin = (index: number): boolean => index >= firstIndex && index < endIndex;
    let next: SliceId = place;
    if (from?.label === label && from.track === place.track && isWithin(from.index)) {
      const backwards = place.index > firstIndex;
      const at = { atStart: from.start, atTrack: from.track, atLevel: from.level, atIndex: from.index };
      const found = (await ask('nextOccurrence', { label, track: place.track, ...at, backwards }))?.place;
      if (found && isWithin(found.index)) next = found;
    }
    await fetchAndSelect(next, { pans: 'hidden' });
  });
}

async function findOperand({
  row: index,
  token,
  operand,
}: Followed): Promise<Omit<Value, 'reply' | 'followed'> | undefined> {
  const row = listing.peek().rows[index];
  if (!row || row.label < 0) return undefined;
  const matches = (name: string, number: number): boolean => name === token && (operand ?? number) === number;
  const named = splitRegisters(row).find(({ text, register }) => register && matches(text, register.operand));
  if (named) return named.register;
  const implicit = (await ask('instruction', { label: row.label }))?.implicit;
  return implicit?.find((each) => matches(each.name, each.operand));
}

async function loadValue(wanted: Followed): Promise<void> {
  const label = listing.peek().rows[wanted.row]?.label ?? -1;
  const found = await findOperand(wanted);
  const near = { nearTrack: wanted.near?.track, nearLevel: wanted.near?.level, nearIndex: wanted.near?.index };
  const reply =
    found && (await ask('registerUses', { ...scope.peek().bounds, ...near, label, operand: found.operand }));
  if (followed.peek() !== wanted) return;
  answeredValue.value = reply?.after && found && { followed: wanted, operand: found.operand, use: found.use, reply };
}

export function followRegisters(): void {
  onNewView(() => batch(() => (liveCounts.value = followed.value = answeredValue.value = undefined)));

  const scheduleCounts = latestOnly();
  effect(() => {
    // The totals arrive once the listing is complete.
    if (!wholeTotals.value || !hasTotals.value) return;
    scheduleCounts(async () => {
      const reply = await ask('liveCounts', {});
      if (reply?.binary.length) liveCounts.value = new LiveCounts(new Uint16Array(reply.binary.buffer), listing.peek());
    });
  });

  const scheduleValue = latestOnly();
  effect(() => {
    const wanted = followed.value;
    if (!wanted) answeredValue.value = undefined;
    else if (hasTotals.value) scheduleValue(() => loadValue(wanted));
  });

  const scheduleImplicit = latestOnly();
  effect(() => {
    const label = selectedRow.value?.label;
    implicitOperands.value = undefined;
    if (label === undefined || !hasTotals.value) return;
    scheduleImplicit(async () => {
      const reply = await ask('instruction', { label });
      if (reply) implicitOperands.value = { label, operands: reply.implicit };
    });
  });
}
