"""Thread traces: speed against AMD's decoder, threads, and memory."""

import argparse
import json
import shutil
import subprocess
from pathlib import Path

from corpus_folder import find_corpus
from measure import BUILD, PROGRAM, best_of, print_table
from writer import join_copies, write_demo, write_long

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
JOINED_MEGABYTES, HUGE_MEGABYTES, MEMORY_LIMIT_MEGABYTES = 100, 1000, 150
PARALLEL_FILES = 4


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


def copy_files(source: Path, target: Path, *patterns: str) -> Path:
    target.mkdir()
    for file in (file for pattern in patterns for file in source.glob(pattern)):
        shutil.copyfile(file, target / file.name)
    return target


def join_largest(source: Path, target: Path, megabytes: float, files: int = 1) -> Path:
    copy_files(source, target, "*.out")
    largest = max(source.glob("*.att"), key=lambda file: (file.stat().st_size, file.name))
    start, _, dispatch = largest.name.rsplit("_", 2)
    for engine in range(files):
        join_copies(largest, target / f"{start}_{engine}_{dispatch}", megabytes / files)
    return target


def stats_command(folder: Path, threads: int = 1) -> list[str | Path]:
    return [PROGRAM, "stats", folder, "--strict", "--threads", str(threads)]


def speed_row(name: str, folder: Path, peer: Path | None) -> list[str]:
    command = [BUILD / "bench/decode_speed", folder, *([peer.resolve()] if peer else [])]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        raise SystemExit(f"cannot measure {name}")
    figures = json.loads(done.stdout)
    megabytes, ours, theirs = figures["bytes"] / 1e6, figures["ours"], figures["amd"]
    whole = best_of(3 if megabytes > 10 else 10, stats_command(folder)).seconds
    row = [name, f"{megabytes:.2f}", f"{ours * 1e3:.2f}", f"{megabytes / ours:.0f}", f"{whole * 1e3:.0f}"]
    return row + ([f"{theirs * 1e3:.2f}", f"{theirs / ours:.1f}", f"{theirs / whole:.2f}"] if peer else [])


def measure_speed(inputs: dict[str, Path], peer: Path | None) -> None:
    heading = ["Input", "MB", "Decode, ms", "MB/s", "Whole process, ms"]
    print_table(
        "`stats` on one thread. Decode is processor time with the code already disassembled, as AMD's time is.\n"
        "The whole process also starts, loads LLVM, disassembles and prints.",
        heading + (["AMD's decode, ms", "AMD / decode", "AMD / whole process"] if peer else []),
        [speed_row(name, folder, peer) for name, folder in inputs.items()],
    )


def measure_threads(source: Path, scratch: Path) -> None:
    folder = join_largest(source, scratch / "parallel", JOINED_MEGABYTES, PARALLEL_FILES)
    seconds = {threads: best_of(3, stats_command(folder, threads)).seconds for threads in (1, 2)}
    print_table(
        f"`stats` on {PARALLEL_FILES} joined gfx950 files (synthetic), {JOINED_MEGABYTES} MB in all.",
        ["Threads", "Whole process, ms", "Speed-up"],
        [[str(threads), f"{time * 1e3:.0f}", f"{seconds[1] / time:.2f}"] for threads, time in seconds.items()],
    )


def memory_row(name: str, folder: Path) -> list[str]:
    size = sum(file.stat().st_size for file in folder.glob("*.att"))
    cost = best_of(1, stats_command(folder))
    shutil.rmtree(folder)
    if cost.megabytes >= MEMORY_LIMIT_MEGABYTES:
        raise SystemExit(f"{name}: {cost.megabytes:.0f} MB of memory, and the limit is {MEMORY_LIMIT_MEGABYTES}")
    return [f"{name} (synthetic)", f"{size / 1e6:.0f}", f"{cost.seconds:.1f}", f"{cost.megabytes:.0f}"]


def measure_memory(source: Path, scratch: Path) -> None:
    rows = [memory_row("gfx950, joined", join_largest(source, scratch / "huge", HUGE_MEGABYTES))]
    for chip, waves in [("gfx950", 8), ("gfx1201", 2)]:
        write_long(scratch / "long", HUGE_MEGABYTES, chip)
        rows.append(memory_row(f"{chip}, {waves} very long waves", scratch / "long"))
    heading = ["Input", "MB", "Seconds", "Peak memory, MB"]
    print_table("Memory of `stats`, with LLVM and all mapped pages.", heading, rows)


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
    measure_speed(real | joined, arguments.peer)
    gfx950 = next(iter(sources.values()))
    measure_threads(gfx950, scratch)
    measure_memory(gfx950, scratch)
