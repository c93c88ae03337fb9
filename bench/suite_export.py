"""Exports at three sizes, and reading ui_output folders."""

import argparse
import shutil
from pathlib import Path

from corpus_folder import find_corpus
from gpu.writer import write_demo
from gpu_inputs import join_largest
from measure import PROGRAM, best_of, print_table
from suite_kdebug import MILLION, write_repeated

FORMATS = ["perfetto", "sqlite", "rcv", "folded"]
INSTRUCTIONS = [100_000, 1_000_000, 10_000_000]
MOST_GROWTH_MEGABYTES = 64
DECODED_CASE, DECODED_COPIES, LEAST_MEGABYTES_PER_SECOND = "mi350-attention-32-waves-a", 30, 400


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def megabytes_of(path: Path) -> float:
    return sum(file.stat().st_size for file in ([path] if path.is_file() else path.rglob("*.json"))) / 1e6


def export_row(trace: Path, form: str, count: int) -> list[str]:
    out = trace.with_suffix(f".{form}")
    cost = best_of(1 if count > 500_000 else 3, [PROGRAM, "export", trace, "--format", form, "-o", out])
    figures = [f"{count / 1e6:.1f}", f"{cost.seconds:.2f}", f"{megabytes_of(out):.1f}", f"{cost.megabytes:.0f}"]
    if out.is_file():
        out.unlink()
    return [form, *figures]


def measure_exports(scratch: Path) -> Path:
    """Returns the largest rcv export."""
    records = write_demo(demo := scratch / "demo", iterations=8, engines=1)
    megabytes_each = next(demo.glob("*.att")).stat().st_size / 1e6 / records
    traces = {count: join_largest(demo, scratch / f"joined{count}", count * megabytes_each) for count in INSTRUCTIONS}
    rows = {form: [export_row(trace, form, count) for count, trace in traces.items()] for form in FORMATS}
    heading = ["Seconds", "Output, MB", "Peak memory, MB"]
    print_table(
        "Exports of a synthetic gfx950 trace, whole process.",
        ["Format", "Million instructions", *heading],
        [row for sizes in rows.values() for row in sizes],
    )
    is_flat = all(int(sizes[-1][-1]) - int(sizes[0][-1]) <= MOST_GROWTH_MEGABYTES for sizes in rows.values())
    print(f"\nThe target, at most {MOST_GROWTH_MEGABYTES} MB more at 100 times the size, is {verdict(is_flat)}.")
    apple = write_repeated(scratch / "apple.kdebug", MILLION).path
    print_table(
        "Exports of a synthetic Apple trace.",
        ["Format", "Million records", *heading],
        [export_row(apple, form, MILLION) for form in FORMATS if form != "rcv"],
    )
    return traces[INSTRUCTIONS[-1]].with_suffix(".rcv")


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def reading_row(name: str, folder: Path) -> list[str]:
    megabytes = megabytes_of(folder)
    commands: list[list[str | Path]] = [
        [PROGRAM, "stats", folder, "--strict", "--threads", "1"],
        ["find", folder, "-name", "*.json", "-exec", "cat", "{}", "+"],
    ]
    return [name, f"{megabytes:.0f}", *(f"{megabytes / best_of(3, command).seconds:.0f}" for command in commands)]


def measure_reading(exported: Path, scratch: Path) -> None:
    rows = [reading_row("the largest rcv export above", exported)]
    corpus = find_corpus()
    for source in corpus.glob(f"rocprofv3/{DECODED_CASE}/ui_output*") if corpus else []:
        for copy in range(DECODED_COPIES):
            target = scratch / f"decoded/ui_output_agent_1_dispatch_{copy + 1}"
            shutil.copytree(source, target, ignore=shutil.ignore_patterns("wstates*"), copy_function=shutil.copyfile)
        rows.append(reading_row(f"{DECODED_CASE}, {DECODED_COPIES} copies", scratch / "decoded"))
    print_table("`stats` of ui_output folders on one thread.", ["Input", "MB", "`stats`, MB/s", "`cat`, MB/s"], rows)
    is_fast = all(int(row[2]) >= LEAST_MEGABYTES_PER_SECOND for row in rows)
    print(f"\nThe target of {LEAST_MEGABYTES_PER_SECOND} MB/s is {verdict(is_fast)}.")


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    measure_reading(measure_exports(scratch), scratch)
