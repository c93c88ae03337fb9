"""Synthetic runs of many dispatches on several ranks. Each distinct stream is written once, and then copied."""

import random
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from gpu.capture import LOAD_ADDRESS, put, put_stream
from gpu.timed import ADD, DS_READ, LOAD, MFMA, Wave, looped, put_timed, times
from gpu.writer import trace_path

# An iteration takes `stall` cycles and a few more.
BODIES = {
    "gather": lambda stall: f"{LOAD}\n{ADD}\ns_waitcnt vmcnt(0) ! stall={stall}",
    "reduce": lambda stall: f"{DS_READ}\n{ADD}\ns_waitcnt lgkmcnt(0) ! stall={stall}",
    "gemm": lambda stall: times(20, f"{MFMA} ! stall=12") + f"\ns_nop 0 ! stall={stall // 20 * 4}",
}
REFERENCE_KHZ = 100_000


@dataclass(frozen=True)
class Job:
    """One dispatch. `other_waves` run on CUs that are not traced."""

    kernel: str = "gather"
    stall: int = 400
    trips: int = 10
    other_waves: int = 0
    other_cycles: int = 1000
    clock_mhz: int | None = None

    def slowed(self, factor):
        return replace(self, stall=round(self.stall * factor / 4) * 4)


def object_id(job):
    return 2 + list(BODIES).index(job.kernel)


@cache
def files_of(job):
    """Its stream and its code object."""
    waves = [Wave(), *(Wave(cu=2 + i, exit=job.other_cycles) for i in range(job.other_waves))]
    # Each kernel has a code object of its own, in the place of the writer's.
    first = f"unload 1; load {object_id(job)} address={LOAD_ADDRESS} size=0x3000"
    if job.clock_mhz:
        ticks = 1000
        cycles = ticks * job.clock_mhz * 1000 // REFERENCE_KHZ
        first += f"; frequency {REFERENCE_KHZ}; realtime 5000; +{cycles} realtime {5000 + ticks}"
        waves = [replace(wave, begin=wave.begin + 40_000) for wave in waves]
    with TemporaryDirectory() as name:
        source = looped(BODIES[job.kernel](job.stall), job.trips)
        folder = put_timed(Path(name), source, waves, name=job.kernel, first=first)
        (code,) = folder.glob("*.out")
        return trace_path(folder).read_bytes(), code.read_bytes()


def as_processes(rank):
    """The folder, the process and the agent of a rank."""
    return "", f"synthetic{4100 + rank}", 20_000 + 977 * rank


def as_agents(rank):
    return "", "synthetic4100", 20_002 + rank


def as_folders(rank):
    """Containers give every rank the same process id."""
    return f"rank{rank}", "synthetic7", 20_002


def as_hosts(rank):
    return f"host{rank // 4}", f"synthetic{4100 + rank // 2 % 2}", 20_000 + 977 * (rank // 2) + rank % 2


def put_run(folder, job_of, ranks=8, dispatches=6, layout=as_processes):
    """`job_of(rank, number)` gives each dispatch."""
    for rank in range(ranks):
        below, process, agent = layout(rank)
        objects = {}
        for number in range(1, dispatches + 1):
            job = job_of(rank, number)
            stream, code = files_of(job)
            put_stream(folder / below, stream, process, agent, dispatch=number)
            objects[object_id(job)] = code
        for number, code in objects.items():
            put(folder / below / f"{process}_gfx950_code_object_id_{number}.out", code)
    return folder


def training_step(slow_rank=None, factor=1.3):
    """Three kernels in turn, of which one has two sizes. Each dispatch is up to 2% off, the same in every run."""

    def job_of(rank, number):
        job = [Job("gemm", 200), Job("gather"), Job("reduce", 200), Job("gather", trips=30)][number % 4]
        jitter = random.Random(rank * 100_000 + number).choice([0.98, 1, 1.02])
        return job.slowed(jitter * (factor if rank == slow_rank else 1))

    return job_of
