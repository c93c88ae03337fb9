"""Thread traces in .rgp captures and tinygrad profiles: against loose files, and against reading the bytes."""

import argparse
import multiprocessing
import resource
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from gpu.writer import join_copies, random_run, rgp, tinygrad
from measure import PROGRAM, Cost, print_table, run_once

CHIP, ENGINES, ENGINE_MEGABYTES, OTHER_EVENTS = "gfx1100", 4, 25, 500_000
INPUTS = {
    "loose": f"{ENGINES} `.att` files",
    "synthetic.rgp": "the same streams in an `.rgp` file",
    "synthetic.pkl": "the same streams in a profile",
    "synthetic_events.pkl": f"a profile of one small stream and {OTHER_EVENTS:,} other events",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def write_inputs(scratch: Path) -> None:
    run = random_run(CHIP, 1, waves=8, length=2000)
    (scratch / "part").write_bytes(run.content)
    (scratch / "listing.csv").write_text(run.listing)
    join_copies(scratch / "part", scratch / "joined", ENGINE_MEGABYTES)
    streams = [(scratch / "joined").read_bytes() for _ in range(ENGINES)]
    (scratch / "loose").mkdir()
    for number, stream in enumerate(streams):
        (scratch / f"loose/synthetic_1_shader_engine_{number}_1.att").write_bytes(stream)
    chunks = [chunk for number, stream in enumerate(streams) for chunk in rgp.engine(number, stream)]
    (scratch / "synthetic.rgp").write_bytes(rgp.capture(*chunks))
    events = [tinygrad.sqtt(0, stream, number) for number, stream in enumerate(streams)]
    (scratch / "synthetic.pkl").write_bytes(tinygrad.profile(*events))
    ranges = [
        tinygrad.ProfileRangeEvent(device="AMD", name=f"copy {i}", st=Decimal(i), en=Decimal(i + 1))
        for i in range(OTHER_EVENTS)
    ]
    (scratch / "synthetic_events.pkl").write_bytes(tinygrad.profile(*ranges, tinygrad.sqtt(0, run.content)))


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def least_cost(command: Sequence[str | Path]) -> Cost:
    """In processor time, over five runs."""
    costs = []
    for _ in range(5):
        before = processor_seconds()
        megabytes = run_once(command).megabytes
        costs.append(Cost(processor_seconds() - before, megabytes))
    return min(costs, key=lambda cost: cost.seconds)


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    # In a process of its own, since a child's peak memory starts at its parent's.
    writer = multiprocessing.get_context("fork").Process(target=write_inputs, args=[scratch])
    writer.start()
    writer.join()
    rows = []
    for name, title in INPUTS.items():
        path = scratch / name
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        reading = least_cost(["cat", *files])
        stats = least_cost([PROGRAM, "stats", path, "--listing", scratch / "listing.csv", "--threads", "1"])
        megabytes = sum(file.stat().st_size for file in files) / 1e6
        figures = [megabytes, reading.seconds * 1e3, stats.seconds * 1e3, stats.megabytes]
        rows.append([title, *(f"{figure:,.0f}" for figure in figures)])
    heading = ["Input (synthetic)", "MB", "Reading with `cat`, ms", "`stats`, ms", "Memory, MB"]
    print_table("Processor time of whole processes on one thread, with a listing for the code.", heading, rows)
