"""The overview of a run of many dispatches on 8 ranks, against a page for each dispatch."""

import argparse
import os
from pathlib import Path

from corpus_folder import find_corpus
from gpu.runs import as_processes, put_run, training_step
from measure import PROGRAM, best_of, print_table

RANKS = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def repeat_case(case: Path, folder: Path, dispatches: int) -> Path:
    """A run in which every dispatch of every rank is a link to the one dispatch of a real capture."""
    folder.mkdir()
    for rank in range(RANKS):
        _, process, agent = as_processes(rank)
        for file in case.glob("*.out"):
            os.symlink(file, folder / f"{process}_{file.name.split('_', 1)[1]}")
        for file in case.glob("*.att"):
            engine = file.name.split("_")[-2]
            for number in range(1, dispatches + 1):
                os.symlink(file, folder / f"{process}_{agent}_shader_engine_{engine}_{number}.att")
    return folder


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    runs = {"2,000 small synthetic dispatches": put_run(scratch / "small", training_step(5), RANKS, 250)}
    corpus = find_corpus()
    if corpus and any((case := corpus / "att/gfx950-mxfp4-skinny").glob("*.out")):
        runs["400 times gfx950-mxfp4-skinny"] = repeat_case(case, scratch / "real", 50)
    rows = []
    for name, folder in runs.items():
        commands = {
            "`explain`": ["explain", folder],
            "`explain --each`": ["explain", folder, "--each"],
            "`diff` with itself": ["diff", folder, folder],
        }
        for label, words in commands.items():
            result = best_of(1, [PROGRAM, *words])
            rows.append([name, label, f"{result.seconds:.2f}", f"{result.megabytes:,.0f}"])
    print_table("Runs on 8 ranks", ["Input", "Command", "Seconds", "Peak MB"], rows)
