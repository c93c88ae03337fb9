/** What the first screen and the bar share. */
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { Progress } from '../engine/messages';
import { type ChosenFile, pickedFiles } from '../files/chosen';

/** Text between backticks is a command. */
export function Prose({ text }: { text: string }): JSX.Element {
  return <>{text.split('`').map((part, place) => (place % 2 ? <code key={place}>{part}</code> : part))}</>;
}

interface PickerProps {
  label: string;
  picksFolder?: boolean;
  onChosen: (chosen: Promise<ChosenFile[]>) => void;
}

/** A browser's dialog takes either files or one folder. */
export function Picker({ label, picksFolder = false, onChosen }: PickerProps): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  function onChange({ currentTarget }: JSX.TargetedEvent<HTMLInputElement>): void {
    const { files } = currentTarget;
    if (files) onChosen(new Promise((resolve) => resolve(pickedFiles(files))));
    // Choosing the same again is then a change too.
    currentTarget.value = '';
  }
  const kind = picksFolder ? { webkitdirectory: true } : { multiple: true };
  return (
    <>
      <button onClick={() => input.current?.click()}>{label}</button>
      <input ref={input} type="file" hidden onChange={onChange} {...kind} />
    </>
  );
}

interface WorkProps {
  title: string;
  progress: Progress | undefined;
  onCancel: (() => void) | undefined;
}

export function Work({ title, progress, onCancel }: WorkProps): JSX.Element {
  const isKnown = progress !== undefined && progress.total > 0;
  return (
    <span class="work">
      <span class="clipped" role="status">
        {title}…
      </span>
      {/* A bar that has had a value cannot go back to having none. */}
      <progress key={isKnown} aria-label={title} {...(isKnown && { max: progress.total, value: progress.done })} />
      {onCancel && <button onClick={onCancel}>Cancel</button>}
    </span>
  );
}
