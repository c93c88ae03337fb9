"""A rough timing model of one compute unit: pipes that waves contend for, wait counters and barriers."""

import heapq
import random
from collections import Counter
from dataclasses import dataclass, field

from .gemm import LDS, MEMORY, NO_COUNTER, Kind, Step
from .probes import Probe, Recorder

SIMDS = 4
SLOTS = 2
SAMPLE_CYCLES = 256

_PIPES_PER_SIMD = 5
_BARRIER_CYCLES = 12
_LAUNCH_CYCLES = 120
_EXIT_CYCLES = 48
_SECOND_WORKGROUP_LAG = 400


@dataclass
class _Wave:
    probe: Probe
    pipes: list[int]  # for each kind of pipe, the one that this wave uses
    position: int = 0
    arrival: int = 0
    completions: list[list[int]] = field(default_factory=lambda: [[] for _ in range(4)])


class ComputeUnit:
    """Each slot holds a workgroup of one wave per SIMD."""

    def __init__(self, recorder: Recorder, seed: int) -> None:
        self.tick = recorder.stream.tick
        self.random = random.Random(seed)
        self.issued: Counter[tuple[int, int]] = Counter()  # by (sample period, kind of pipe)
        self.waves = []
        for slot in range(SLOTS):
            for simd in range(SIMDS):
                # One CU has one LDS and one memory pipe; an RDNA WGP has them per pair of SIMDs.
                shared = 0 if recorder.stream.is_gfx9 else simd % 2
                pipes = [(shared if pipe >= LDS else simd) * _PIPES_PER_SIMD + pipe for pipe in range(_PIPES_PER_SIMD)]
                self.waves.append(_Wave(recorder.probe(simd, slot), pipes))
        self._pipe_free = [0] * SIMDS * _PIPES_PER_SIMD
        self._ready: list[tuple[int, int]] = []
        self._parked: list[list[int]] = [[] for _ in range(SLOTS)]

    def count_records(self, path: list[Step]) -> int:
        """Under the rules of 0.1.6, where a barrier is one record."""
        traced_waves = sum(wave.probe.gives_records for wave in self.waves)
        return traced_waves * sum(step.kind is not Kind.START for step in path)

    def run(self, path: list[Step], start: int) -> int:
        """Runs every wave along `path` from time `start`. Returns when the last one finished."""
        ready = self._ready
        for index, wave in enumerate(self.waves):
            wave.position = 0
            lag = _SECOND_WORKGROUP_LAG * wave.probe.slot if path[0].kind is Kind.START else 0
            heapq.heappush(ready, (start + lag, index))
        time = start
        while ready:
            time, index = heapq.heappop(ready)
            wave = self.waves[index]
            if wave.position == len(path):
                continue
            step = path[wave.position]
            wave.position += 1
            if step.kind is Kind.ISSUE:
                heapq.heappush(ready, (self._issue(wave, step, time), index))
            elif step.kind is Kind.IMMEDIATE:
                heapq.heappush(ready, (self._wait(wave, step, time), index))
            elif step.kind is Kind.END:
                heapq.heappush(ready, (self._exit(wave, time), index))
            else:
                self._meet(index, step, time)
        return time

    def _issue(self, wave: _Wave, step: Step, time: int) -> int:
        pipe = wave.pipes[step.pipe]
        issued = max(time, self._pipe_free[pipe])
        self._pipe_free[pipe] = issued + step.pipe_cycles
        wave.probe.issue(step, time, issued)
        self.issued[issued // SAMPLE_CYCLES, step.pipe] += 1
        if step.counter != NO_COUNTER:
            latency = step.latency + self._scatter(step.latency_spread)
            if step.pipe == MEMORY and self.random.random() < 0.01:
                latency *= 2  # missed the last cache
            queue = wave.completions[step.counter]
            queue.append(max(issued + latency, queue[-1]) if queue else issued + latency)
        fetch_delay = self.tick + self._scatter(6) if self.random.random() < 0.04 else 0
        return issued + step.wave_cycles + fetch_delay

    def _wait(self, wave: _Wave, step: Step, time: int) -> int:
        for counter, allowed in step.waits:
            queue = wave.completions[counter]
            if (retired := len(queue) - allowed) > 0:
                time = max(time, queue[retired - 1])
                del queue[:retired]
        wave.probe.immediate(time)
        if step.marker is not None:
            wave.probe.marker(time, step.marker)
        return time + self.tick

    def _exit(self, wave: _Wave, time: int) -> int:
        end = max([time, *(queue[-1] for queue in wave.completions if queue)]) + _EXIT_CYCLES
        for queue in wave.completions:
            queue.clear()
        wave.probe.end(time, end)
        return end

    def _meet(self, index: int, step: Step, time: int) -> None:
        """A barrier and a launch both wait for the whole workgroup."""
        self.waves[index].arrival = time
        parked = self._parked[self.waves[index].probe.slot]
        parked.append(index)
        if len(parked) < SIMDS:
            return
        for order, other in enumerate(sorted(parked)):
            wave = self.waves[other]
            if step.kind is Kind.BARRIER:
                wave.probe.barrier(wave.arrival, time + _BARRIER_CYCLES)
                resume = time + _BARRIER_CYCLES + self.tick
            else:
                begin = time + _LAUNCH_CYCLES + 4 * order
                wave.probe.start(begin)
                resume = begin + 40 + self._scatter(60)
            heapq.heappush(self._ready, (resume, other))
        parked.clear()

    def _scatter(self, mean: int) -> int:
        return int(self.random.expovariate(1 / mean)) // self.tick * self.tick
