"""Apple traces: speed against pykdebugparser and against reading the bytes, and scaling."""

import argparse
import sys
from pathlib import Path

from apple.writer import MANIFEST, Recorder, Thread, atrc, logs_chunks, pack_ranges, v2, v3
from apple.writer.container import pack_records
from apple.writer.demo import APP, ENTRY, MAIN, THREADS, Scene
from measure import PROGRAM, best_of, print_table, run_once
from scaling import Case, print_scaling

MILLION, LEAST_SPEED_UP, MOST_TIMES_CAT = 1_000_000, 100, 2
FILTERS = [
    "kevents --tid 5",
    "kevents -cf 0x33",
    "kevents --process absent",
    "kevents --from 5 --to 6",
    "traces --tid 5",
    "traces -sf 0x3301",
    "traces --process absent",
    "traces --from 5 --to 6",
]
SCALED = {
    "kdebug kevents {}": True,
    "kdebug traces {} --all": True,
    "kdebug callstacks {}": True,
    "dump {} events": True,
    "info {}": True,
    "stats {}": True,
    "dump {} timeline": False,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--pykdebugparser", type=Path, metavar="PATH", help="its program or its source folder, to time beside us"
    )


def write_repeated(path: Path, count: int, copies: int = 1) -> Case:
    """The demo's records over and over, on `copies` of its threads, in a container that pykdebugparser reads."""
    records, shifts = Scene(frames=12).records, [copy << 20 for copy in range(copies)]
    packed = b"".join(pack_records(record._replace(tid=record.tid + by) for record in records) for by in shifts)
    with path.open("wb") as file:
        file.write(v2([], [Thread(tid + by, pid, name) for by in shifts for tid, pid, name in THREADS]))
        for done in range(0, 64 * count, len(packed)):
            file.write(packed[: 64 * count - done])
    return Case(path, count)


def write_churn(path: Path, count: int) -> Case:
    """What a reader is tempted to remember: ever new threads and strings, and calls that never end."""
    with path.open("wb") as file:
        file.write(v2([], THREADS))
        for tid in range(10_000, 10_000 + count // 8):
            recorder = Recorder(time=100 * tid + 1, tid=MAIN).emit(0x07000004, tid, APP).on(tid).name_thread("worker")
            recorder.global_string(tid, f"/usr/lib/lib{tid:012}.dylib").enter(5).lookup("/tmp/fifo").enter(3)
            file.write(pack_records(recorder.emit(0x0700000C, tid).records))
    return Case(path, count)


def write_logs_and_ranges(path: Path, times: int) -> Case:
    logs = logs_chunks({"cm": f"message {number}", "p": "demo", "mct": 1000 + number} for number in range(1000))
    run = list(Scene(frames=1).execute(ENTRY))
    files = [("0-Ranges.bin", pack_ranges(run) * (100_000 * times // len(run))), ("manifest.json", MANIFEST)]
    path.write_bytes(atrc(v3(logs * times), files))
    return Case(path, times)


def peer_command(path: Path) -> list[str | Path]:
    if path.is_dir():
        return ["env", f"PYTHONPATH={path}", "PYTHONDONTWRITEBYTECODE=1", sys.executable, "-m", "pykdebugparser"]
    return [path.resolve()]


def seconds_of(words: str, trace: Case, vectors: str = "on") -> float:
    return best_of(7, ["env", f"TICKSCOPE_VECTORS={vectors}", PROGRAM, "kdebug", *words.split(), trace.path]).seconds


def seconds_of_cat(trace: Case) -> float:
    return best_of(7, ["env", "cat", trace.path]).seconds


def measure_speed(trace: Case, peer: Path | None) -> None:
    rows, reading = [], seconds_of_cat(trace)
    for words in ("kevents", "traces --no-color", "callstacks"):
        ours = seconds_of(words, trace)
        rows.append([f"`{words}`", f"{ours:.3f}", f"{reading:.3f}"])
        if peer:
            theirs = run_once([*peer_command(peer), *words.split(), trace.path]).seconds
            rows[-1] += [f"{theirs:.1f}", f"{theirs / ours:.0f}x" + " TOO SLOW" * (theirs / ours < LEAST_SPEED_UP)]
    heading = ["Command", "Seconds", "`cat`, seconds"] + ["pykdebugparser, seconds", "Speed-up"] * bool(peer)
    print_table(f"Apple traces: {trace.size:,} synthetic records", heading, rows)
    if not peer:
        print("\nNO PEER: give --pykdebugparser PATH to time it beside us")


def measure_filters(small: Case, large: Case) -> None:
    rows = []
    for words in FILTERS:
        ours, reading = seconds_of(words, large), seconds_of_cat(large)
        ratio = f"{ours / reading:.2f}" + " TOO SLOW" * (ours / reading > MOST_TIMES_CAT)
        times = (f"{seconds:.3f}" for seconds in (ours, seconds_of(words, large, "off"), reading))
        rows.append([f"`{words}`", *times, ratio, f"{seconds_of(words, small) / seconds_of_cat(small):.2f}"])
    heading = ["Filter", "Seconds", "Without vectors", "`cat`", "Times `cat`", f"The same for {small.size:,}"]
    print_table(f"Apple traces: a filter that matches nothing in {large.size:,} records", heading, rows)


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    cases = {
        f"{count:,}": write_repeated(scratch / f"{count}", count) for count in (MILLION // 10, MILLION, 10 * MILLION)
    }
    _, usual, large = cases.values()
    measure_speed(usual, arguments.pykdebugparser)
    measure_filters(usual, large)
    cases["1,000,000 on ten times the threads"] = write_repeated(scratch / "threads", MILLION, copies=10)
    print_scaling("Apple traces, by records", cases, SCALED)
    churn = {f"{count:,}": write_churn(scratch / f"churn{count}", count) for count in (20_000, 200_000, 2 * MILLION)}
    print_scaling(
        "Apple traces, with a new thread and string every 8 records", churn, {"kdebug traces {} --all": False}
    )
    print_scaling(
        "Apple traces, by multiples of 1,000 logs and 100,000 CPU Trace ranges",
        {f"{times}": write_logs_and_ranges(scratch / f"logs{times}", times) for times in (1, 10, 100)},
        {"kdebug logs {}": False, "kdebug cpu-trace {}": True, "dump {} calls": True},
    )
