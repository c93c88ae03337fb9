"""The command line in WebAssembly, under Node, against the native program."""

import argparse
from pathlib import Path

import suite_aie_events
import suite_instruments
import suite_kdebug
from apple.writer.bundle import bundle
from apple.writer.stores import Store
from corpus_folder import find_corpus
from gpu_inputs import join_largest
from measure import BUILD, PROGRAM, best_of, print_table

WEBASSEMBLY = BUILD / "wasm/node/tickscope.js"
LEAST_SHARE, RUNS = 1 / 3, 3
GPU_CASES, GPU_MEGABYTES = ["gfx950-mxfp4-pingpong", "gfx1100-gemm", "gfx1200-gemm"], 200
EXPLAIN_MEGABYTES, KDEBUG_RECORDS, SAMPLES, NPU_MEBIBYTES = 50, 5_000_000, 2_000_000, 32

Job = tuple[str, list[str | Path]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def gpu_job(command: str, case: Path, megabytes: int, scratch: Path) -> Job:
    """Both programs read the listing, since only the native one could read the code object."""
    folder = join_largest(case, scratch / f"{command}-{case.name}", megabytes)
    for code_object in folder.glob("*.out"):
        code_object.unlink()
    listings = [word for path in case.glob("expected/stats*.csv") for word in ("--listing", str(path))]
    return f"`{command}`, {megabytes} MB joined from {case.name}", [command, folder, *listings]


def real_jobs(corpus: Path, scratch: Path) -> list[Job]:
    jobs = [gpu_job("stats", corpus / "att" / name, GPU_MEGABYTES, scratch) for name in GPU_CASES]
    jobs.append(gpu_job("explain", corpus / "att" / GPU_CASES[0], EXPLAIN_MEGABYTES, scratch))
    events = scratch / "trace.txt"
    words = suite_aie_events.packet_words(corpus / suite_aie_events.REAL_CASE / "trace.txt")
    suite_aie_events.write_repeated(events, words, NPU_MEBIBYTES)
    jobs.append((f"`explain`, a real NPU event trace repeated to {NPU_MEBIBYTES} MiB", ["explain", events]))
    gemm = corpus / "att/gfx950-mxfp4-gemm"
    jobs.append(("`stats`, the real GEMM of 3 MB", ["stats", gemm, "--listing", gemm / "expected/stats.csv"]))
    return jobs


def synthetic_jobs(scratch: Path) -> list[Job]:
    kdebug = suite_kdebug.write_repeated(scratch / "records.kdebug", KDEBUG_RECORDS).path
    run, xcode = suite_instruments.distinct_samples(), suite_instruments.XCODE
    plain, store = bundle(run, xcode=xcode, compressed=False), Store(run.tables[0], xcode)
    profile = suite_instruments.write_samples(scratch / "samples.trace", plain, store, SAMPLES).path
    return [
        (f"`kdebug traces`, {KDEBUG_RECORDS:,} synthetic records", ["kdebug", "traces", kdebug]),
        ("`stats`, the same", ["stats", kdebug]),
        (f"`stats`, {SAMPLES:,} synthetic samples of Instruments", ["stats", profile]),
    ]


def measure(job: Job) -> list[str]:
    name, words = job
    native = best_of(RUNS, [PROGRAM, *words, "--threads", "1"]).seconds
    ours = best_of(RUNS, [WEBASSEMBLY, *words]).seconds
    share = native / ours
    return [name, f"{native:.3f}", f"{ours:.3f}", f"{share:.2f}" + " MISSED" * (share < LEAST_SHARE)]


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    if not WEBASSEMBLY.exists():
        print("SKIPPED: WebAssembly, which `./dev build wasm` builds")
        return
    corpus = find_corpus()
    if not corpus:
        print("NO CORPUS: WebAssembly is measured only on synthetic Apple traces (set TICKSCOPE_CORPUS)")
    jobs = (real_jobs(corpus, scratch) if corpus else []) + synthetic_jobs(scratch)
    start_seconds = best_of(RUNS, [WEBASSEMBLY, "--version"]).seconds
    print_table(
        f"WebAssembly under Node, which takes {start_seconds:.3f} s to start, in seconds",
        ["Work", "Native, one thread", "WebAssembly", "Share of native speed"],
        [measure(job) for job in jobs],
    )
