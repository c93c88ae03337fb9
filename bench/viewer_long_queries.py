"""The viewer's queries whose work grows with the trace: how long they take, and how long they hold up others."""

import contextlib
import http.client
import signal
import threading
import time
from pathlib import Path
from typing import Any

from apple.writer.bundle import bundle
from apple.writer.stores import Store
from measure import print_table
from suite_instruments import XCODE, distinct_samples, write_samples
from viewer_inputs import apple_events
from viewer_server import Server, serve

RECORDS_OF_14_MILLION_EVENTS, SAMPLES = 19_500_000, 1_000_000
START, DURATION, DETAILS = 0, 1, 6
Requests = dict[str, tuple[str, dict[str, Any]]]


def rows_of(**wish: Any) -> tuple[str, dict[str, Any]]:
    return "table", {"table": 0, "count": 400, **wish}


OF_ANY_PROFILE: Requests = {
    "find a text that is absent": ("find", {"text": "absent", "wraps": True}),
    "find a text, backwards": ("find", {"text": "o", "backwards": True}),
    "call tree": ("calls", {}),
    "call tree, bottom-up": ("calls", {"bottomUp": True}),
    "lines of a function": ("profileLines", {}),
    "report: findings": ("report", {"section": "findings"}),
    "report: CPU time": ("report", {"section": "cpu"}),
}
OF_EVENTS: Requests = {
    "filter that matches nothing": rows_of(filter="absent"),
    "filter `rea`": rows_of(filter="rea"),
    "then `read`": rows_of(filter="read"),
    "sort by start": rows_of(sort=START),
    "sort by duration": rows_of(sort=DURATION, descending=True),
    "sort by details": rows_of(sort=DETAILS),
    **OF_ANY_PROFILE,
}
OF_SAMPLES: Requests = {"filter `work00017`": rows_of(filter="work00017"), **OF_ANY_PROFILE}


def wait_for_loading(server: Server) -> None:
    while server.ask("status")["state"] == "loading":
        time.sleep(0.1)


def ask_to_the_end(server: Server, query: str, members: dict[str, Any]) -> None:
    reply = server.ask(query, members)
    while "progress" in reply or "resume" in reply:
        reply = server.ask(query, {**members, "resume": reply.get("resume")})


def time_requests(server: Server, requests: Requests) -> list[list[str]]:
    rows = []
    for title, (query, members) in requests.items():
        server.milliseconds.clear()
        before = server.processor_seconds()
        ask_to_the_end(server, query, members)
        processor = server.processor_seconds() - before
        slices = sorted(server.milliseconds[query])
        median, longest = slices[len(slices) // 2], slices[-1]
        seconds = sum(slices) / 1e3
        rows.append([title, f"{seconds:.2f}", f"{processor:.2f}", f"{len(slices)}", f"{median:.0f}", f"{longest:.0f}"])
    return rows


def seconds_to_interrupt(server: Server) -> float:
    """From a Ctrl+C in the middle of a filter."""

    def keep_filtering() -> None:
        with contextlib.suppress(OSError, http.client.HTTPException):
            ask_to_the_end(server, *rows_of(filter="nowhere"))

    asker = threading.Thread(target=keep_filtering)
    asker.start()
    time.sleep(0.2)
    began = time.perf_counter()
    server.process.send_signal(signal.SIGINT)
    server.process.wait()
    seconds = time.perf_counter() - began
    asker.join()
    return seconds


def measure_trace(title: str, trace: Path, requests: Requests) -> None:
    with serve(trace) as server:
        wait_for_loading(server)
        count = server.ask(*rows_of())["count"]
        rows = time_requests(server, requests)
        rows.append(["Ctrl+C during a filter", f"{seconds_to_interrupt(server):.2f}", "", "", "", ""])
    heading = ["Query", "Seconds", "Processor, s", "Requests", "Median request, ms", "Longest request, ms"]
    print_table(f"The viewer's long queries: {count:,} {title} (synthetic)", heading, rows)


def measure_long_queries(scratch: Path) -> None:
    events = apple_events(scratch / "events.ktrace", RECORDS_OF_14_MILLION_EVENTS)
    measure_trace("Apple events", events, OF_EVENTS)
    events.unlink()
    run = distinct_samples()
    plain, store = bundle(run, xcode=XCODE, compressed=False), Store(run.tables[0], XCODE)
    samples = write_samples(scratch / "samples.trace", plain, store, SAMPLES)
    measure_trace("samples with 100,000 distinct stacks", samples.path, OF_SAMPLES)
