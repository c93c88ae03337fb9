"""The demo capture: a simulated run of examples/gemm, with all that a real capture has around it."""

import random
from pathlib import Path

from .capture import default_load_address, save_code_object, trace_path
from .gemm import LDS, MATRIX, MEMORY, VECTOR, Gemm, build_gemm
from .probes import Recorder
from .registers import Queue
from .simulator import SAMPLE_CYCLES, SIMDS, SLOTS, ComputeUnit

DEFAULT_ITERATIONS = 63

_ROUNDS = 2
_UNITS_PER_ENGINE = 8
_REFERENCE_KILOHERTZ = 100_000
_CYCLES_PER_REFERENCE_TICK = 22
_REFERENCE_AT_LAUNCH = 3_600_000_000
_REFERENCE_SAMPLES = 8


def write_demo(folder: Path, chip: str = "gfx950", iterations: int = DEFAULT_ITERATIONS, engines: int = 2) -> int:
    """Returns the number of instruction records, under the rules of 0.1.6."""
    gemm = build_gemm(chip)
    save_code_object(folder, gemm.code)
    records = 0
    for engine in range(engines):
        content, count = _trace_engine(gemm, iterations, engine)
        trace_path(folder, engine).write_bytes(content)
        records += count
    return records


def announce(recorder: Recorder, gemm: Gemm) -> Queue:
    """Writes what comes before a kernel's first wave."""
    queue = Queue(recorder.stream)
    queue.signature()
    queue.frequency(_REFERENCE_KILOHERTZ)
    queue.load(1, default_load_address(1), gemm.code.load_size)
    queue.dispatch(default_load_address(1) + gemm.entry)
    return queue


def _trace_engine(gemm: Gemm, iterations: int, engine: int) -> tuple[bytes, int]:
    recorder = Recorder(gemm)
    stream = recorder.stream
    queue = announce(recorder, gemm)
    # Each engine's clock has its own origin; only the reference clock says that they launch together.
    launch = 1000 + 748 * (engine % 4)
    unit = ComputeUnit(recorder, seed=engine)
    path = gemm.path(iterations) * _ROUNDS
    finish = unit.run(path, launch)
    _add_other_units(recorder, random.Random(engine), launch, finish)
    if stream.is_gfx9:
        queue.counter_interval(SAMPLE_CYCLES)
        _add_counters(recorder, unit)

    first, last = launch - 400, max(time for time, _ in recorder.events) + 400
    for sample in range(_REFERENCE_SAMPLES):
        time = (first + (last - first) * sample // (_REFERENCE_SAMPLES - 1)) // 4 * 4
        recorder.flush(until=time)
        stream.advance(time)
        queue.realtime(_REFERENCE_AT_LAUNCH + (time - launch) // _CYCLES_PER_REFERENCE_TICK)
    return stream.take() + bytes(32), unit.count_records(path)


def _add_other_units(recorder: Recorder, chance: random.Random, launch: int, finish: int) -> None:
    """Starts and ends of waves that take about as long as the traced ones."""
    lifetime = (finish - launch) // _ROUNDS
    for unit in range(_UNITS_PER_ENGINE):
        place = {"cu": unit} if recorder.stream.is_gfx9 else {"sa": unit // 4, "wgp": unit % 4}
        if all(recorder.stream.target.get(name, 0) == value for name, value in place.items()):
            continue
        for slot in range(SLOTS):
            begin = launch + 96 + 24 * unit + 400 * slot
            for _ in range(_ROUNDS):
                end = begin + int(lifetime * chance.uniform(0.9, 1.05)) // 4 * 4
                for simd in range(SIMDS):
                    recorder.add(begin + 4 * simd, "wave_start", simd=simd, slot=slot, **place)
                    recorder.add(end - 4 * chance.randrange(60), "wave_end", simd=simd, slot=slot, **place)
                begin = end + 120


def _add_counters(recorder: Recorder, unit: ComputeUnit) -> None:
    """Per period, the target CU's matrix, other vector, LDS and memory instructions. Idle periods send nothing."""
    for period in sorted({period for period, _ in unit.issued}):
        counts = {f"c{at}": unit.issued[period, pipe] for at, pipe in enumerate((MATRIX, VECTOR, LDS, MEMORY))}
        if any(counts.values()):
            recorder.add((period + 1) * SAMPLE_CYCLES + 4 * recorder.stream.target["cu"], "perf", **counts)
