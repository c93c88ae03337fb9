"""Thread traces: how the time and memory of each command grow with the input."""

import argparse
import shutil
from collections.abc import Callable
from pathlib import Path

from gpu_inputs import join_largest, write_straight_runs
from measure import PROGRAM, Cost, print_table, run_once
from writer import write_demo, write_long

COMMANDS = [
    "info",
    "stats",
    "dump waves",
    "dump waits",
    "dump records",
    "explain",
    "export --format folded",
    "export --format perfetto",
    "export --format sqlite",
    "export --format rcv",
]
# These write every record, which takes minutes at the largest size.
SLOW_COMMANDS = {"export --format sqlite", "export --format rcv", "export --format perfetto"}
USUAL_MEGABYTES = 2
# Growth that the noise of a shared machine does not explain.
TIME_TOLERANCE, MEMORY_TOLERANCE_MEGABYTES = 2, 30

Maker = Callable[[Path, int], object]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--huge-exports", action="store_true", help="also export 200 MB thread traces: some minutes")


def cost_of(command: str, folder: Path, threads: int) -> Cost:
    name, *words = command.split()
    output = folder.with_name("exported")
    words += ["-o", str(output)] if name == "export" else []
    cost = run_once([PROGRAM, name, folder, *words, "--strict", "--threads", str(threads)])
    shutil.rmtree(output) if output.is_dir() else output.unlink(missing_ok=True)
    return cost


def cell(cost: Cost | None, smaller: Cost | None) -> str:
    if not cost:
        return ""
    too_slow = smaller and cost.processor_seconds > 10 * TIME_TOLERANCE * smaller.processor_seconds
    grows = smaller and cost.megabytes > smaller.megabytes + MEMORY_TOLERANCE_MEGABYTES
    return f"{cost.processor_seconds:.2f}{'!' if too_slow else ''} ({cost.megabytes:.0f}{'+' if grows else ''})"


def measure(title: str, series: dict[str, tuple[Maker, list[int]]], scratch: Path, huge_exports: bool) -> None:
    heading, rows = ["Command"], [[f"`{command}`"] for command in COMMANDS]
    for name, (make, sizes) in series.items():
        smaller: dict[str, Cost] = {}
        for size in sizes:
            make(scratch / "input", size)
            is_huge = name.endswith("MB") and size >= 100 * USUAL_MEGABYTES and not huge_exports
            threads = size if name == "{} threads" else 2
            commands = [command for command in COMMANDS if not (is_huge and command in SLOW_COMMANDS)]
            costs = {command: cost_of(command, scratch / "input", threads) for command in commands}
            shutil.rmtree(scratch / "input")
            heading.append(name.format(f"{size:,}"))
            for row, command in zip(rows, COMMANDS, strict=True):
                row.append(cell(costs.get(command), smaller.get(command)))
            smaller = costs
    print_table(
        f"{title} (synthetic): processor seconds, and peak MB in brackets.\n"
        f"! marks over {10 * TIME_TOLERANCE} times the time for 10 times the input, and + memory that grew.",
        heading,
        rows,
    )


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    write_demo(scratch / "demo", "gfx950", engines=1)
    sizes = [USUAL_MEGABYTES * times for times in (1, 10, 100)]
    by_size: dict[str, tuple[Maker, list[int]]] = {
        "Joined, {} MB": (lambda folder, size: join_largest(scratch / "demo", folder, size), sizes),
        "Two long RDNA4 waves, {} MB": (lambda folder, size: write_long(folder, size, "gfx1201"), sizes),
    }
    by_count: dict[str, tuple[Maker, list[int]]] = {
        "{} files": (lambda folder, size: write_straight_runs(folder, engines=size), [100, 1000]),
        "{} dispatches": (lambda folder, size: write_straight_runs(folder, waves=1, dispatches=size), [200, 2000]),
        "{} processes": (lambda folder, size: write_straight_runs(folder, waves=1, processes=size), [100, 1000]),
        "{} waves": (lambda folder, size: write_straight_runs(folder, 10, waves=size), [2000, 20_000]),
        "{} instructions": (lambda folder, size: write_straight_runs(folder, size, waves=1), [10_000, 100_000]),
        "{} threads": (lambda folder, _: write_straight_runs(folder, waves=100, engines=40), [2, 20]),
    }
    measure("Larger files", by_size, scratch, arguments.huge_exports)
    measure("More of each thing", by_count, scratch, arguments.huge_exports)
