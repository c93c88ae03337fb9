"""Runs the benchmark suites beside this file and prints their tables. docs/performance.md has the method."""

import argparse
import importlib
import multiprocessing
import tempfile
from pathlib import Path


def main() -> None:
    # A suite has add_arguments(parser) and run(arguments, scratch_folder).
    names = [path.stem.removeprefix("suite_") for path in sorted(Path(__file__).parent.glob("suite_*.py"))]
    suites = {name: importlib.import_module(f"suite_{name}") for name in names}
    parser = argparse.ArgumentParser(prog="./dev bench", description="Measures speed and memory.")
    parser.add_argument("--only", action="append", choices=names, help="run only this suite; may be repeated")
    for suite in suites.values():
        suite.add_arguments(parser)
    arguments = parser.parse_args()
    for name in arguments.only or names:
        with tempfile.TemporaryDirectory(prefix="tickscope-bench-") as scratch:
            # In a process of its own, since a child's peak memory starts at its parent's.
            suite_process = multiprocessing.get_context("fork").Process(
                target=suites[name].run, args=[arguments, Path(scratch)]
            )
            suite_process.start()
            suite_process.join()
        if suite_process.exitcode:
            raise SystemExit(f"the {name} suite failed")


if __name__ == "__main__":
    main()
