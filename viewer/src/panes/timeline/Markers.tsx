/** The markers' names, in a row of their own below the ruler, so that they cover neither times nor a measurement. */
import { computed } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { clamp } from '../../clamp';
import { formatTime } from '../../format';
import {
  heldMarker,
  markerNames,
  MAX_NAME_LENGTH,
  nameMarker,
  removeMarker,
  sortedMarkers,
  startNaming,
  stepMarker,
} from '../../state/markers';
import { unit } from '../../state/trace';
import { width, xAt } from '../../state/view';
import { rulerGestures } from './gestures';

/** In pixels. */
const LEAST_FLAG_WIDTH = 8;
const EDITOR_WIDTH = 250;

interface Flag {
  time: number;
  left: number;
  /** Up to the next flag. */
  room: number;
}

/** Of markers that crowd, only one has a flag: the one that the keyboard is at, else one with a name, else the first. */
const flags = computed<Flag[]>(() => {
  const rank = (time: number): number => (time === heldMarker.value?.time ? 2 : Number(markerNames.value.has(time)));
  const times: number[] = [];
  for (const time of sortedMarkers.value) {
    if (xAt(time) < 0 || xAt(time) > width.value) continue;
    const last = times[times.length - 1];
    if (last === undefined || xAt(time) - xAt(last) >= LEAST_FLAG_WIDTH) times.push(time);
    else if (rank(time) > rank(last)) times[times.length - 1] = time;
  }
  return times.map((time, index) => {
    const left = Math.round(xAt(time));
    const next = times[index + 1];
    return { time, left, room: (next === undefined ? width.value : Math.round(xAt(next))) - left - 1 };
  });
});

function FlagButton({ time, left, room }: Flag): JSX.Element {
  const button = useRef<HTMLButtonElement>(null);
  const name = markerNames.value.get(time) ?? '';
  const held = heldMarker.value;
  useLayoutEffect(() => {
    if (held?.time === time && !held.isNaming) button.current?.focus({ preventScroll: true });
  }, [held]);
  function onBlur({ relatedTarget }: FocusEvent): void {
    const staysInRow = relatedTarget instanceof Element && relatedTarget.closest('.marker-row') !== null;
    if (!staysInRow && heldMarker.value?.time === time && !heldMarker.value.isNaming) heldMarker.value = undefined;
  }
  const title = `${name || 'Marker'} at ${formatTime(time, unit.value)}`;
  return (
    <button
      ref={button}
      class="flag"
      style={{ left, maxWidth: Math.max(room, LEAST_FLAG_WIDTH - 1) }}
      aria-label={title}
      title={`${title}\nClick or Enter names it; Alt+click or Delete removes it`}
      onBlur={onBlur}
      onClick={({ altKey }) => (altKey ? void removeMarker(time) : startNaming(time))}
      onKeyDown={({ key }) => (key === 'Delete' || key === 'Backspace') && void removeMarker(time)}
    >
      <span>{name}</span>
    </button>
  );
}

function Editor({ time }: { time: number }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const name = markerNames.peek().get(time) ?? '';
  const exists = sortedMarkers.value.includes(time);
  useLayoutEffect(() => {
    input.current?.focus({ preventScroll: true });
    input.current?.select();
  }, []);

  /** It runs once: the editor also loses the focus as it closes. */
  function close(action: 'save' | 'leave' | 'remove', keepsHold: boolean): void {
    if (heldMarker.value?.time !== time || !heldMarker.value.isNaming) return;
    const typed = input.current?.value.trim() ?? '';
    heldMarker.value = keepsHold ? { time, isNaming: false } : undefined;
    if (action === 'remove') void removeMarker(time);
    else if (action === 'save' && (typed !== name || !exists)) void nameMarker(time, typed);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const isEntered = event.key === 'Enter' && event.target === input.current;
    if (event.isComposing || (!isEntered && event.key !== 'Escape')) return;
    // The flag gets the focus, and must not take this key as a press.
    event.preventDefault();
    event.stopPropagation();
    close(isEntered ? 'save' : 'leave', isEntered || exists);
  }

  function onFocusOut({ currentTarget, relatedTarget }: JSX.TargetedFocusEvent<HTMLElement>): void {
    if (!currentTarget.contains(relatedTarget as Node | null)) close('save', false);
  }

  const left = clamp(Math.round(xAt(time)), 0, Math.max(width.value - EDITOR_WIDTH, 0));
  return (
    <div class="marker-editor" style={{ left, width: EDITOR_WIDTH }} onKeyDown={onKeyDown} onFocusOut={onFocusOut}>
      <input
        ref={input}
        type="text"
        aria-label="Name of the marker"
        placeholder={`Name the marker at ${formatTime(time, unit.value)}`}
        maxLength={MAX_NAME_LENGTH}
        defaultValue={name}
      />
      {exists && (
        <button onMouseDown={(event) => event.preventDefault()} onClick={() => close('remove', false)}>
          Remove
        </button>
      )}
    </div>
  );
}

export function MarkerRow(): JSX.Element | null {
  const held = heldMarker.value;
  if (!held && markerNames.value.size === 0) return null;
  return (
    <div class="marker-row">
      <div class="marker-steps">
        <span class="dim">Markers</span>
        <button aria-label="Previous marker" title="Previous marker  Shift+J" onClick={() => stepMarker(true)}>
          ‹
        </button>
        <button aria-label="Next marker" title="Next marker  J" onClick={() => stepMarker(false)}>
          ›
        </button>
      </div>
      <div class="marker-area" onWheel={rulerGestures.onWheel}>
        <div class="marker-ground" {...rulerGestures} onWheel={undefined} />
        {flags.value.map((flag) => (
          <FlagButton key={flag.time} {...flag} />
        ))}
        {held?.isNaming && <Editor key={held.time} time={held.time} />}
      </div>
    </div>
  );
}
