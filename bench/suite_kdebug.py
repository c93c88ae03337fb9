"""Apple traces: speed against pykdebugparser, and memory."""

import argparse
import sys
from pathlib import Path

from kdebug_writer import Recorder, v2
from kdebug_writer.container import pack_records
from kdebug_writer.demo import APP, MAIN, THREADS, Scene
from measure import PROGRAM, best_of, print_table, run_once

RECORDS, MORE_RECORDS, MEMORY_LIMIT_MEGABYTES, LEAST_SPEED_UP = 1_000_000, 10_000_000, 40, 50
COMMANDS = [["kevents"], ["traces", "--no-color"], ["callstacks"]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--pykdebugparser", type=Path, metavar="PATH", help="its program or its source folder, to time beside us"
    )


def write_repeated(path: Path, count: int) -> Path:
    """The demo's records over and over, in the one container that pykdebugparser always reads."""
    records = Scene(frames=12).records
    packed = pack_records(records)
    with path.open("wb") as file:
        file.write(v2([], THREADS))
        for done in range(0, count, len(records)):
            file.write(packed[: 64 * (count - done)])
    return path


def write_churn(path: Path, count: int) -> Path:
    """What a reader is tempted to remember: ever new threads and strings, and calls that never end."""
    with path.open("wb") as file:
        file.write(v2([], THREADS))
        for tid in range(10_000, 10_000 + count // 8):
            recorder = Recorder(time=100 * tid + 1, tid=MAIN).emit(0x07000004, tid, APP).on(tid).name_thread("worker")
            recorder.global_string(tid, f"/usr/lib/lib{tid:012}.dylib").enter(5).lookup("/tmp/fifo").enter(3)
            file.write(pack_records(recorder.emit(0x0700000C, tid).records))
    return path


def peer_command(path: Path) -> list[str | Path]:
    if path.is_dir():
        return ["env", f"PYTHONPATH={path}", "PYTHONDONTWRITEBYTECODE=1", sys.executable, "-m", "pykdebugparser"]
    return [path.resolve()]


def measure_speed(trace: Path, peer: Path | None) -> None:
    rows = []
    for command in COMMANDS:
        ours = best_of(5, [PROGRAM, "kdebug", *command, trace])
        rows.append([f"`{command[0]}`", f"{ours.seconds:.3f}", f"{RECORDS / ours.seconds / 1e6:.1f}"])
        if peer:
            theirs = run_once([*peer_command(peer), *command, trace])
            ratio = theirs.seconds / ours.seconds
            rows[-1] += [f"{theirs.seconds:.1f}", f"{ratio:.0f}x" + " TOO SLOW" * (ratio < LEAST_SPEED_UP)]
    heading = ["Command", "Seconds", "Million records/s"] + ["pykdebugparser, seconds", "Speed-up"] * bool(peer)
    print_table(f"Apple traces: {RECORDS:,} synthetic records", heading, rows)
    if not peer:
        print("\nNO PEER: give --pykdebugparser PATH to time it beside us")


def measure_memory(traces: dict[str, Path]) -> None:
    rows = []
    for name, trace in traces.items():
        peaks = [run_once([PROGRAM, "kdebug", *command, trace]).megabytes for command in COMMANDS]
        rows.append([name, *(f"{peak:.0f}" + " TOO MUCH" * (peak > MEMORY_LIMIT_MEGABYTES) for peak in peaks)])
    heading = ["Records", *(f"`{command[0]}`" for command in COMMANDS)]
    print_table("Apple traces: peak MB, never less than the measuring process's own", heading, rows)


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    trace = write_repeated(scratch / "million.kdebug", RECORDS)
    measure_speed(trace, arguments.pykdebugparser)
    measure_memory(
        {
            f"{RECORDS:,}": trace,
            f"{MORE_RECORDS:,}": write_repeated(scratch / "more.kdebug", MORE_RECORDS),
            f"{3 * RECORDS:,}, a new thread and string every 8": write_churn(scratch / "churn.kdebug", 3 * RECORDS),
        }
    )
