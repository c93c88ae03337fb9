"""Thread traces: speed against AMD's decoder, and threads."""

import argparse
import json
import subprocess
from pathlib import Path

from corpus_folder import find_corpus
from gpu.writer import write_demo
from gpu_inputs import copy_files, join_largest
from measure import BUILD, PROGRAM, best_of, print_table

REAL_CASES = [
    "gfx950-mxfp4-pingpong",
    "gfx950-mxfp4-gemm",
    "gfx950-torch",
    "gfx1100-gemm",
    "gfx1200-gemm",
    "gfx1201-wmma",
]
# For each family: the case whose largest file is joined, and without a corpus the chip to simulate.
JOINED = [("gfx950-mxfp4-pingpong", "gfx950"), ("gfx1100-gemm", "gfx1100"), ("gfx1200-gemm", "gfx1201")]
JOINED_MEGABYTES = 100
MANY_FILES, MANY_FILES_MEGABYTES = 32, 800


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--peer", type=Path, metavar="PATH", help="librocprof-trace-decoder.so 0.1.6, to time beside us"
    )


def find_cases() -> Path | None:
    corpus = find_corpus()
    if corpus and all(any(corpus.glob(f"att/{name}/*.out")) for name in REAL_CASES):
        return corpus / "att"
    print("NO CORPUS with code objects: only simulated traces are measured (set TICKSCOPE_CORPUS)")
    return None


def stats_seconds(folder: Path, threads: int, runs: int) -> float:
    return best_of(runs, [PROGRAM, "stats", folder, "--strict", "--threads", str(threads)]).seconds


def measure_input(name: str, folder: Path, peer: Path | None) -> dict[str, float]:
    """Megabytes, and milliseconds."""
    command = [BUILD / "bench/decode_speed", folder, *([peer.resolve()] if peer else [])]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        raise SystemExit(f"cannot measure {name}")
    figures = json.loads(done.stdout)
    megabytes = figures["bytes"] / 1e6
    for threads in (1, 2):
        figures[f"whole {threads}"] = stats_seconds(folder, threads, 5 if megabytes > 10 else 10)
    return {key: 1e3 * seconds for key, seconds in figures.items()} | {"megabytes": megabytes}


def milliseconds(time: float) -> str:
    return f"{time:,.{0 if time >= 100 else 1 if time >= 1 else 3}f}"


def print_times(title: str, inputs: dict[str, dict[str, float]], times: dict[str, str], ratios: dict[str, str]) -> None:
    """`times` and `ratios` give the heading for a figure's key; a ratio is AMD's time over that figure."""
    if all(figures["amd"] for figures in inputs.values()):
        times = times | {"amd": "AMD's decode"}
    else:
        ratios = {}
    rows = [
        [name, f"{figures['megabytes']:.2f}"]
        + [milliseconds(figures[key]) for key in times]
        + [f"{figures['amd'] / figures[key]:.1f}" for key in ratios]
        for name, figures in inputs.items()
    ]
    print_table(title, ["Input", "MB", *times.values(), *ratios.values()], rows)


def measure_many_files(source: Path, scratch: Path) -> None:
    folder = join_largest(source, scratch / "many files", MANY_FILES_MEGABYTES, MANY_FILES)
    seconds = {threads: stats_seconds(folder, threads, 3) for threads in (1, 2)}
    print_table(
        f"`stats` on {MANY_FILES} joined gfx950 files (synthetic), {MANY_FILES_MEGABYTES} MB in all.",
        ["Threads", "Whole process, ms", "Speed-up"],
        [[str(threads), milliseconds(time * 1e3), f"{seconds[1] / time:.2f}"] for threads, time in seconds.items()],
    )


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    cases = find_cases()
    real = {name: copy_files(cases / name, scratch / name, "*.att", "*.out") for name in REAL_CASES if cases}
    sources = {case: real[case] for case, _ in JOINED if real}
    for _, chip in [] if real else JOINED:
        write_demo(scratch / chip, chip, engines=1)
        sources[f"simulated {chip}"] = scratch / chip
    joined = {
        f"{name}, joined (synthetic)": join_largest(source, scratch / f"{name} joined", JOINED_MEGABYTES)
        for name, source in sources.items()
    }
    figures = {name: measure_input(name, folder, arguments.peer) for name, folder in (real | joined).items()}
    print_times(
        "`stats` on one thread, in ms. Decode is processor time with the code already disassembled, as AMD's time is;\n"
        "it includes tokenizing, which includes reading. The whole process also starts up, disassembles and prints.",
        figures,
        {"read": "Reading", "tokens": "Tokenizing", "ours": "Decode", "whole 1": "Whole process"},
        {"ours": "AMD / decode"},
    )
    print_times(
        "`stats` on two threads, in ms of wall time. A joined input is one file.",
        figures,
        {"two_threads": "Decode", "whole 2": "Whole process"},
        {"two_threads": "AMD / decode", "whole 2": "AMD / whole process"},
    )
    measure_many_files(next(iter(sources.values())), scratch)
