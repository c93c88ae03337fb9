"""The Python package: columns of a thread trace, and the class that stands in for pykdebugparser's."""

import argparse
import sys
from pathlib import Path

from gpu.writer import write_long
from measure import BUILD, best_of, print_table, run_once
from suite_kdebug import MILLION, write_repeated

GPU_MEGABYTES = 45
CONSUMER_FOLDER = Path(__file__).resolve().parent.parent / "tests/python"  # reads Arrow streams with ctypes
READS = {
    '`columns("records")`': "trace.columns()",
    '`batches("records")`': "for batch in trace.batches(): pass",
    '`table("records")`, batch by batch': f"""sys.path.append({str(CONSUMER_FOLDER)!r}); import arrow_consumer
stream = arrow_consumer.Stream.of(trace.table())
while batch := stream.next(): batch.close()""",
}
# The device's stream has only a read() that waits for all it is asked for, as pymobiledevice3's does.
LINES = """import sys, types
from {package}.pykdebugparser import PyKdebugParser
parser, file = PyKdebugParser(), open(sys.argv[1], "rb")
parser.color = False
for line in parser.{generator}({stream}): pass"""
STREAMS = ["file", "types.SimpleNamespace(read=file.read)"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It shares the kdebug suite's --pykdebugparser, which must be a source folder here."""


def python(packages: Path, script: str, trace: Path) -> list[str | Path]:
    return ["env", f"PYTHONPATH={packages}", "PYTHONDONTWRITEBYTECODE=1", sys.executable, "-c", script, trace]


def measure_columns(capture: Path, records: int) -> None:
    rows = []
    for name, read in READS.items():
        script = f"import sys, tickscope; trace = tickscope.open(sys.argv[1])\n{read}"
        cost = best_of(2, python(BUILD / "python", script, capture))
        rows.append([name, f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}"])
    print_table(f"Python: {records:,} synthetic gfx950 records", ["Read", "Seconds", "Peak MB"], rows)


def measure_lines(trace: Path, peer: Path | None) -> None:
    rows = []
    for generator in ("formatted_kevents", "formatted_traces"):
        scripts = [LINES.format(package="tickscope", generator=generator, stream=stream) for stream in STREAMS]
        commands = [python(BUILD / "python", script, trace) for script in scripts]
        if peer:
            commands.append(python(peer, scripts[0].replace("tickscope", "pykdebugparser"), trace))
        rows.append([f"`{generator}`", *(f"{run_once(command).seconds:.2f}" for command in commands)])
    heading = ["Generator", "File", "Device stream"] + ["pykdebugparser, file"] * bool(peer)
    print_table(f"Python: seconds for {MILLION:,} synthetic kdebug records", heading, rows)


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    measure_columns(scratch / "capture", write_long(scratch / "capture", GPU_MEGABYTES))
    peer = arguments.pykdebugparser
    measure_lines(write_repeated(scratch / "million.kdebug", MILLION).path, peer if peer and peer.is_dir() else None)
