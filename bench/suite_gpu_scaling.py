"""Thread traces: how the time and memory of each command grow with the input."""

import argparse
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from gpu.writer import write_demo, write_long
from gpu_inputs import join_largest, write_straight_runs
from scaling import Case, print_scaling

# With whether each streams.
READERS = {
    "info {}": True,
    "stats {}": True,
    "stats {} --threads 20": True,
    "dump {} waves": False,
    "dump {} records": False,
    "dump {} waits": False,
    "explain {}": False,
    "export {} --format folded -o {}.folded": True,
}
WRITERS = {
    "export {} --format perfetto -o {}.perfetto": True,
    "export {} --format rcv -o {}.rcv": True,
    "export {} --format sqlite -o {}.sqlite": False,  # SQLite's caches fill
}
# The list of files and the code are held whole.
WITH_LISTS = dict.fromkeys(READERS | WRITERS, False)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def measure(
    title: str, make: Callable[[Path, int], object], least: int, commands: Mapping[str, bool], scratch: Path
) -> None:
    cases = {f"{size:,}": Case(scratch / "inputs" / str(size), size) for size in (least, 10 * least, 100 * least)}
    (scratch / "inputs").mkdir()
    for case in cases.values():
        make(case.path, case.size)
    print_scaling(f"Synthetic thread traces, by {title}", cases, commands, runs=1)
    shutil.rmtree(scratch / "inputs")


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    write_demo(demo := scratch / "demo", "gfx950", iterations=8, engines=1)
    for least, commands in [(1000, READERS), (100, WRITERS)]:
        measure("kB of gfx950", lambda to, size: join_largest(demo, to, size / 1000), least, commands, scratch)
    measure(
        "kB of two long RDNA4 waves", lambda to, size: write_long(to, size / 1000, "gfx1201"), 500, READERS, scratch
    )
    measure("files", lambda to, size: write_straight_runs(to, waves=1, engines=size), 10, WITH_LISTS, scratch)
    measure("dispatches", lambda to, size: write_straight_runs(to, waves=1, dispatches=size), 20, WITH_LISTS, scratch)
    measure("waves", lambda to, size: write_straight_runs(to, 10, waves=size), 200, READERS | WRITERS, scratch)
    measure("processes", lambda to, size: write_straight_runs(to, waves=1, processes=size), 20, WITH_LISTS, scratch)
    measure("distinct instructions", lambda to, size: write_straight_runs(to, size, waves=1), 1000, WITH_LISTS, scratch)
