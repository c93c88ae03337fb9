"""`explain` and `diff` on a million, ten million and thirty million instructions."""

import argparse
import json
import subprocess
from collections.abc import Callable
from pathlib import Path

from corpus_folder import find_corpus
from gpu.writer import write_long
from gpu_inputs import join_largest
from measure import PROGRAM, best_of, print_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def count_records(folder: Path) -> int:
    described = subprocess.run([PROGRAM, "info", folder, "--format", "json"], capture_output=True, check=True).stdout
    return sum(dispatch["records"] for dispatch in json.loads(described)["dispatches"])


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    # With the megabytes of a million instructions.
    inputs: list[tuple[str, float, Callable[[Path, float], object]]] = [
        ("8 long gfx950 waves", 7.6, write_long),
        ("2 long gfx1201 waves", 4.5, lambda folder, size: write_long(folder, size, "gfx1201")),
    ]
    corpus = find_corpus()
    if corpus and any((case := corpus / "att/gfx950-mxfp4-pingpong").glob("*.out")):
        inputs.append(("gfx950-mxfp4-pingpong, joined", 8.8, lambda folder, size: join_largest(case, folder, size)))
    rows = []
    for number, (name, megabytes, write) in enumerate(inputs):
        for millions in (1, 10, 30):
            write(folder := scratch / f"{number}-{millions}", megabytes * millions)
            explain, diff = best_of(3, [PROGRAM, "explain", folder]), best_of(1, [PROGRAM, "diff", folder, folder])
            figures = [count_records(folder) / 1e6, explain.seconds, diff.seconds]
            rows.append([name, *(f"{figure:.2f}" for figure in figures), f"{explain.megabytes:,.0f}"])
    heading = ["Input", "Million instructions", "`explain`, s", "`diff` with itself, s", "Peak MB of `explain`"]
    print_table("Analyses of synthetic thread traces", heading, rows)
