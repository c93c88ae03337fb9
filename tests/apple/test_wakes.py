"""Which run answers a wake-up. The viewer and the exports must agree. Times are microseconds after the first record."""

import pytest

from apple.support import save
from apple.writer import Recorder
from export_support import perfetto, sqlite
from viewer_client import viewer

SAMPLED_SWITCH, LOSS = 0x25010014, 0x07020008
GETPID = 20
TICKS_PER_MICROSECOND = 24
ORIGIN = 1000
WAKER, WOKEN, OTHER = 700, 701, 11


def schedule(*steps):
    """Each step is a time and what happens then. The waker runs on CPU 0; the others take turns on CPU 1."""
    recorder = Recorder(time=ORIGIN * TICKS_PER_MICROSECOND).on(OTHER, cpu=0).switch(WAKER).call(GETPID)
    running = OTHER
    for time, step in steps:
        recorder.time = (ORIGIN + time) * TICKS_PER_MICROSECOND
        if step == "wake":
            recorder.on(WAKER, cpu=0).wake(WOKEN)
        elif step == "loss":
            recorder.on(WAKER, cpu=0).emit(LOSS)
        elif step == "kperf":
            recorder.on(WOKEN, cpu=1).emit(SAMPLED_SWITCH, WOKEN, 71)
            running = WOKEN
        else:
            incoming = {"on": WOKEN, "off": OTHER}[step]
            recorder.on(running, cpu=1).switch(incoming)
            running = incoming
    return recorder


# The steps, and each answered wake-up as its time and the start of its run.
CASES = {
    "the next run": (
        [(10, "wake"), (20, "on"), (30, "off"), (40, "on"), (50, "off")],
        [(10, 20)],
    ),
    "only the newest wake-up": (
        [(10, "wake"), (15, "wake"), (20, "on"), (30, "off"), (40, "on"), (50, "off")],
        [(15, 20)],
    ),
    "a switch that only kperf reports": (
        [(10, "wake"), (20, "kperf"), (30, "off")],
        [(10, 20)],
    ),
    "a thread that is woken before it leaves its CPU, and keeps it": (
        [(10, "on"), (20, "wake"), (30, "on"), (40, "off")],
        [(20, 30)],
    ),
    "kperf's repeat of a switch starts no run": (
        [(10, "on"), (20, "wake"), (30, "kperf"), (40, "off"), (50, "on"), (60, "off")],
        [(20, 50)],
    ),
    "one run for a wake-up, also of two in one tick": (
        [(10, "wake"), (20, "on"), (20, "on"), (30, "off")],
        [(10, 20)],
    ),
    "no run that is stamped before the wake-up": (
        [(20, "wake"), (10, "on"), (30, "off"), (40, "on"), (50, "off")],
        [],
    ),
    "no run after dropped records": (
        [(10, "wake"), (20, "loss"), (30, "on"), (40, "off"), (50, "wake"), (60, "on"), (70, "off")],
        [(50, 60)],
    ),
}


def in_viewer(path):
    with viewer(path) as client:
        rows = [number for track in client.tracks() for number in (track["id"], 0)]
        flows = client.ask("frame", rows=rows, width=1000, to=100_000, **{"from": 0})["flows"]
        return [(start, end) for _, start, _, end in flows]


def in_sqlite(path):
    return sqlite(path)("SELECT w.time, r.time FROM runs r JOIN wakeups w ON w.id = r.wakeup ORDER BY r.time")


def in_perfetto(path):
    return [(start.time - ORIGIN * 1000, end.time - ORIGIN * 1000) for start, end in perfetto(path).flows]


@pytest.mark.parametrize("answers", [in_viewer, in_sqlite, in_perfetto])
@pytest.mark.parametrize("case", CASES)
def test_the_run_that_answers_a_wake_up(tmp_path, case, answers):
    steps, expected = CASES[case]
    nanoseconds = answers(save(tmp_path, schedule(*steps)))
    assert nanoseconds == [(wake * 1000, run * 1000) for wake, run in expected]
