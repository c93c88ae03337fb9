/** Names the samples that the call tree and the flame graph add up, and lets the user choose them. */
import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { formatShare, formatTime } from '../../format';
import type { ProfileThread } from '../../protocol/types';
import { chosenThreads, formatWeight, measuredRange, onlyRunning, profile } from '../../state/profile';
import { spanOf } from '../../state/range';
import { measurement } from '../../state/view';

interface Process {
  name: string;
  weight: number;
  threads: (ProfileThread & { place: number })[];
}

/** The heaviest first, and so are their threads. */
function processesOf(threads: ProfileThread[]): Process[] {
  const byName = new Map<string, Process>();
  const placed = threads.map((thread, place) => ({ ...thread, place }));
  for (const thread of placed.sort((a, b) => b.weight - a.weight)) {
    const process = byName.get(thread.process) ?? { name: thread.process, weight: 0, threads: [] };
    process.weight += thread.weight;
    process.threads.push(thread);
    byName.set(thread.process, process);
  }
  return [...byName.values()].sort((a, b) => b.weight - a.weight);
}

function ThreadChoice({ name, weight, places }: { name: string; weight: string; places: number[] }): JSX.Element {
  const isChosen = places.every((place) => chosenThreads.value.includes(place));
  const toggle = (): void => {
    const others = chosenThreads.value.filter((place) => !places.includes(place));
    chosenThreads.value = isChosen ? others : [...others, ...places];
  };
  return (
    <label>
      <input type="checkbox" checked={isChosen} onChange={toggle} />
      <span class="clipped spacer">{name}</span>
      <span class="dim">{weight}</span>
    </label>
  );
}

function ThreadList({ threads }: { threads: ProfileThread[] }): JSX.Element {
  const whole = threads.reduce((sum, { weight }) => sum + weight, 0);
  const describe = (weight: number): string => `${formatWeight(weight)}, ${formatShare(weight, whole)}`;
  return (
    <div class="popup thread-list" role="group" aria-label="Threads">
      <div class="bar">
        <button onClick={() => (chosenThreads.value = [])}>All threads</button>
        <span class="dim">The figures are for the whole trace.</span>
      </div>
      {processesOf(threads).map((process) => (
        <section key={process.name}>
          <ThreadChoice
            name={process.name}
            weight={describe(process.weight)}
            places={process.threads.map(({ place }) => place)}
          />
          {process.threads.map(({ name, weight, place }) => (
            <ThreadChoice key={place} name={name} weight={describe(weight)} places={[place]} />
          ))}
        </section>
      ))}
    </div>
  );
}

function describeChoice(threads: ProfileThread[]): string {
  const chosen = chosenThreads.value.length > 0 ? threads.filter((_, at) => chosenThreads.value.includes(at)) : threads;
  if (chosen.length === 1) return chosen[0]?.name ?? '';
  return chosen.length === threads.length
    ? `all ${threads.length} threads`
    : `${chosen.length} of ${threads.length} threads`;
}

function ThreadPicker({ threads }: { threads: ProfileThread[] }): JSX.Element {
  const [isOpen, setIsOpen] = useState(false);
  const picker = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const closeIfOutside = ({ target }: PointerEvent): void => {
      if (!picker.current?.contains(target as Node)) setIsOpen(false);
    };
    document.addEventListener('pointerdown', closeIfOutside, true);
    return () => document.removeEventListener('pointerdown', closeIfOutside, true);
  }, []);
  return (
    <div class="thread-picker" ref={picker} onKeyDown={({ key }) => key === 'Escape' && setIsOpen(false)}>
      <button class="clipped" title="Choose threads" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
        {describeChoice(threads)}
      </button>
      {isOpen && <ThreadList threads={threads} />}
    </div>
  );
}

function RangeName(): JSX.Element {
  const range = measuredRange.value;
  if (!range)
    return (
      <span class="clipped profile-range" title="Ctrl+drag the timeline for a range">
        whole trace <span class="dim range-advice">(Ctrl+drag the timeline for a range)</span>
      </span>
    );
  const describe = (time: number): string => formatTime(time, 'ns', spanOf(range) / 100, range.to);
  return (
    <>
      <span class="clipped profile-range">
        measured range, {describe(range.from)} to {describe(range.to)}
      </span>
      <button onClick={() => (measurement.value = undefined)}>Whole trace</button>
    </>
  );
}

export function ProfileScope(): JSX.Element | null {
  if (!profile.value) return null;
  return (
    <>
      <ThreadPicker threads={profile.value.threads} />
      {profile.value.hasWaiting && (
        <button
          aria-pressed={onlyRunning.value}
          title="Leave out the samples of threads that were waiting"
          onClick={() => (onlyRunning.value = !onlyRunning.value)}
        >
          only running
        </button>
      )}
      <RangeName />
    </>
  );
}

export const NoSamples = (): JSX.Element => <p class="nothing">These threads have no samples in this range.</p>;
