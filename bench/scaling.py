"""How time and memory grow with an input."""

import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from measure import PROGRAM, print_table, run_once

# Caches and a busy machine explain this much; a quadratic step gives 10.
LINEAR_SLACK, FLAT_SLACK_MEGABYTES = 2.5, 8


@dataclass(frozen=True)
class Case:
    path: Path
    size: int  # what time should be in line with


def peak_megabytes(command: Sequence[str | Path], folder: Path) -> float:
    """Through GNU time, since a child of Python starts with Python's own peak."""
    timed: list[str | Path] = ["time", "-f", "%M", *command]
    done = subprocess.run(timed, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def print_scaling(title: str, cases: Mapping[str, Case], commands: Mapping[str, bool], runs: int = 3) -> None:
    """A command has {} for the case's path, and says whether it streams. The first three cases only grow, and the
    others are compared with the second."""
    rows = []
    for words, streams in commands.items():
        seconds, peaks = [], []
        for case in cases.values():
            command: list[str | Path] = [PROGRAM, *(word.format(case.path) for word in words.split())]
            start = time.perf_counter()
            peaks.append(peak_megabytes(command, case.path.parent))
            seconds.append(min([time.perf_counter() - start, *(run_once(command).seconds for _ in range(runs - 1))]))
        rates = [took / case.size for took, case in zip(seconds, cases.values(), strict=True)]
        cells = [f"{took:.3f} / {peak:.0f}" for took, peak in zip(seconds, peaks, strict=True)]
        for place in range(2, len(cells)):
            cells[place] += " NOT LINEAR" * (rates[place] > LINEAR_SLACK * rates[1])
        cells[2] += " NOT FLAT" * (streams and peaks[2] > peaks[1] + FLAT_SLACK_MEGABYTES)
        rows.append(["`" + " ".join(word for word in words.split() if "{}" not in word and word != "-o") + "`", *cells])
    print_table(f"{title}: seconds / peak MB", ["Command", *cases], rows)
