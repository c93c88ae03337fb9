"""Instruments bundles: the time and memory for a million samples, and how they grow."""

import argparse
import random
import resource
import struct
import zlib
from pathlib import Path

from apple.writer.bundle import bundle, save_folder
from apple.writer.images import Image
from apple.writer.stores import FIRST_ROW, Store
from apple.writer.tables import MILLISECOND, Process, RecordedThread, Run, sample, table
from measure import PROGRAM, print_table, run_once
from scaling import LINEAR_SLACK, Case, peak_megabytes, print_scaling

MILLION, MOST_SECONDS, MOST_MEGABYTES = 1_000_000, 1, 150
STACKS, FUNCTIONS, THREADS, XCODE = 100_000, 5000, 8, 16
SAMPLES = "corespace/run1/core/stores/indexed-store-0"
SCALED = {"explain {}": False, "export {} --format folded -o -": False}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def distinct_samples() -> Run:
    """Each has a stack of its own, of 10 to 40 frames, whose outer part it shares with others."""
    chance, app = random.Random(1), Process(70, "demo")
    images = [Image(f"/bin/image{number}", (number + 1) << 32) for number in range(FUNCTIONS // 100)]
    places = [
        images[number // 100].at(f"__ZN4demo9work{number:05}Ev", f"/src/{number // 20}.cpp", number % 20 * 10 + line)
        for number in range(FUNCTIONS)
        for line in range(1, 5)
    ]
    outer_parts = [chance.choices(places, k=chance.randrange(6, 37)) for _ in range(2000)]
    threads = [RecordedThread(700 + number, app, f"worker {number}") for number in range(THREADS)]
    stacks = (chance.choices(places, k=4) + chance.choice(outer_parts) for _ in range(STACKS))
    rows = [sample(0, chance.choice(threads), stack) for stack in stacks]
    return Run([table("time-profile", rows)], images, target=app)


def write_samples(path: Path, plain: dict[str, bytes], store: Store, count: int) -> Case:
    """Draws them at random from the rows of the plain bundle. Packing each anew would take minutes."""
    chance, stored, size = random.Random(count), plain[f"{SAMPLES}/bulkstore"], store.row_bytes
    after_times = [stored[at + 8 : at + size] for at in range(FIRST_ROW, FIRST_ROW + STACKS * size, size)]
    files = plain | {f"{SAMPLES}/bulkstore_descriptor": store.descriptor(count)}
    save_folder(path, files | {name: zlib.compress(files[name], 1) for name in files if name.startswith("corespace")})
    packer = zlib.compressobj(1)
    with (path / SAMPLES / "bulkstore").open("wb") as file:
        file.write(packer.compress(store.header()))
        for done in range(0, count, STACKS):
            rows = enumerate(chance.choices(after_times, k=STACKS), done)
            packed = (struct.pack("<Q", number * MILLISECOND // THREADS) + rest for number, rest in rows)
            file.write(packer.compress(b"".join(packed)))
        file.write(packer.flush())
    return Case(path, count)


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_of_stats(case: Case) -> tuple[float, float]:
    """By the clock and of the processor."""
    before = processor_seconds()
    return run_once([PROGRAM, "stats", case.path]).seconds, processor_seconds() - before


def measure_stats(usual: Case, large: Case) -> None:
    rows, rates = [], []
    for case in (usual, large):
        seconds, busy = min(seconds_of_stats(case) for _ in range(5))
        peak = peak_megabytes([PROGRAM, "stats", case.path], case.path.parent)
        rates.append(seconds / case.size)
        time_mark = " TOO SLOW" * (case is usual and seconds >= MOST_SECONDS)
        time_mark += " NOT LINEAR" * (rates[-1] > LINEAR_SLACK * rates[0])
        memory_mark = " TOO LARGE" * (case is usual and peak >= MOST_MEGABYTES)
        rows.append([f"{case.size:,}", f"{seconds:.2f}{time_mark}", f"{busy:.2f}", f"{peak:.0f}{memory_mark}"])
    title = f"Instruments: `stats` of a synthetic bundle with {STACKS:,} different stacks"
    print_table(title, ["Samples", "Seconds", "Processor seconds", "Peak MB"], rows)


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    samples = distinct_samples()
    plain, store = bundle(samples, xcode=XCODE, compressed=False), Store(samples.tables[0], XCODE)
    counts = (MILLION // 10, MILLION, 10 * MILLION)
    cases = {f"{count:,}": write_samples(scratch / f"{count}.trace", plain, store, count) for count in counts}
    _, usual, large = cases.values()
    measure_stats(usual, large)
    print_scaling("Instruments bundles, by samples", cases, SCALED, runs=1)
