"""Random event traces, and what they mean, worked out one cycle at a time."""

import itertools
from dataclasses import dataclass, field

from .writer.events import Frames, Unit, holds_of_masks


@dataclass
class Cycle:
    own: int
    shared: int
    mask: int
    run: int


@dataclass
class Recording:
    unit: Unit
    frames: Frames
    stretches: list = field(default_factory=list)  # of cycles that follow each other without a break
    timer: int | None = None
    last_cycle: int = 0
    overruns: int = 0
    stopped: bool = False

    @property
    def place(self):
        return self.unit.module, self.unit.column, self.unit.row

    @property
    def cycles(self):
        return [cycle for stretch in self.stretches for cycle in stretch]

    def holds(self, cycle, event):
        return event in self.unit.events and bool(cycle.mask >> self.unit.events.index(event) & 1)

    def spans(self, slot):
        """Each as the list of its cycles."""
        grouped = (itertools.groupby(stretch, lambda cycle: cycle.mask >> slot & 1) for stretch in self.stretches)
        return [list(cycles) for groups in grouped for held, cycles in groups if held]

    def calls(self):
        """For each stretch, the begin and end of its calls on the shared clock."""
        found = []
        for stretch in self.stretches:
            begin, pairs = None, []
            for cycle in stretch:
                if self.holds(cycle, "INSTR_EVENT_1") and begin is not None:
                    pairs.append((begin, cycle.shared))
                    begin = None
                if self.holds(cycle, "INSTR_EVENT_0"):
                    begin = cycle.shared
            found.append(pairs)
        return found


def random_masks(chance, unit):
    """A core issues one instruction a cycle, so the two marks of a call never hold together."""
    marks = [1 << slot for slot, event in enumerate(unit.events) if event.startswith("INSTR_EVENT")]
    masks = []
    for _ in range(chance.randint(5, 40)):
        mask = chance.choice([1 << chance.randrange(8), chance.randrange(1, 256)]) & ~sum(marks)
        mask |= chance.choice([0, *marks])
        gap = chance.choice([0, 0, 0, 1, 3, 15, 16, 40])
        masks += ([0] * gap + [mask]) * chance.choice([1, 1, 1, 2, 5, 17])
        masks += [chance.choice([0, mask])] * chance.choice([0] * 30 + [3] * 10 + [1023, 1024, 1100])
    return [*masks, 255 & ~sum(marks)]


def add_run(recording, chance, run, timer, start, stops):
    """`start` is the shared cycle of its Start. Returns that of its last cycle."""
    first, resets_timer = recording.last_cycle, chance.random() < 0.5
    recording.frames.start(timer)
    recording.timer = recording.timer or timer
    overruns = chance.choice([0, 0, 1, 2])
    for part in range(overruns + 1):
        if part > 0:
            recording.last_cycle += chance.randint(1, 500)
            recording.frames.start(recording.last_cycle - first + (0 if resets_timer else timer), overrun=True)
        masks, has_stop = random_masks(chance, recording.unit), stops and part == overruns
        masks += [0] * chance.randrange(50) * has_stop
        recording.frames.play(holds_of_masks(masks), stop=has_stop)
        numbered = enumerate(masks + [0] * has_stop, recording.last_cycle + 1)
        recording.stretches.append([Cycle(own, own - first + start, mask, run) for own, mask in numbered])
        recording.last_cycle = recording.stretches[-1][-1].own
    recording.frames.flush()
    recording.overruns += overruns
    recording.stopped = stops
    return recording.stretches[-1][-1].shared


def random_recordings(chance, units):
    """Returns them in the order of the program's tables, and the begin and end of each run."""
    recordings = sorted((Recording(unit, Frames(chance)) for unit in units), key=lambda recording: recording.place)
    runs, count = [], chance.choice([1, 1, 2, 3])
    for run in range(count):
        origin, base = runs[-1][1] if runs else 0, chance.randrange(10**6, 2**55)
        delays = [chance.choice([0, 2, 4, 700]) for _ in recordings]
        ends = [
            add_run(recording, chance, run, base + delay, origin + delay - min(delays), chance.random() < 0.7)
            for recording, delay in zip(recordings, delays, strict=True)
        ]
        runs.append((origin, max(ends) + 1))
    return recordings, runs
