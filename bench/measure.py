"""Timing whole processes, and printing results."""

import os
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"
PROGRAM = BUILD / "tickscope"


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # peak resident memory, mapped files included


def run_once(command: Sequence[str | Path]) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6)


def best_of(runs: int, command: Sequence[str | Path]) -> Cost:
    """The shortest time and the largest memory."""
    costs = [run_once(command) for _ in range(runs)]
    return Cost(min(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def print_table(title: str, heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """As Markdown, for docs/performance.md."""
    print(f"\n{title}\n")
    for row in [heading, ["---", *["--:"] * (len(heading) - 1)], *rows]:
        print("| " + " | ".join(row) + " |", flush=True)
