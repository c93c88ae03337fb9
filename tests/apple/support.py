"""Running the kdebug commands on written traces."""

import subprocess

from apple.writer import Recorder, Thread, records_chunk, thread_map_chunk, v3
from support import PROGRAM, Result, tickscope

THREADS = [Thread(700, 70, "demo"), Thread(701, 71, "other"), Thread(10, 1, "kernel_task"), Thread(11, 1, "launchd")]
PROCESS_COLUMNS = 34


def trace_of(recorder, *more, **options):
    return v3(thread_map_chunk(THREADS), records_chunk(recorder.records), *more, **options)


def save(folder, data, name="trace.ktrace"):
    """Takes bytes or a Recorder."""
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(trace_of(data) if isinstance(data, Recorder) else data)
    return path


def kdebug(folder, data, command, *flags, **options):
    return tickscope("kdebug", command, save(folder, data), *flags, **options)


def piped(data, *arguments):
    done = subprocess.run([PROGRAM, "kdebug", *arguments, "-"], input=data, capture_output=True, timeout=120)
    assert b"Sanitizer" not in done.stderr and b"runtime error" not in done.stderr, done.stderr
    return Result(done.returncode, done.stdout.decode(), done.stderr.decode())


def texts(result):
    """The lines of `traces` without their time and process."""
    return [line.split(" ", 1)[1][PROCESS_COLUMNS:] for line in result.out.splitlines()]


def rows_of(records):
    """As `dump events` has them."""
    return [
        f"{time},{cpu},{tid},{debugid:#010x},{','.join(map(hex, arguments))}"
        for time, cpu, tid, debugid, arguments in records
    ]
