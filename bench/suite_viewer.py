"""The viewer: time to the first view, memory, the cost of each query, and of drawing."""

import argparse
import contextlib
import http.client
import json
import os
import random
import re
import shutil
import struct
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from corpus_folder import find_corpus
from gpu_inputs import join_largest, write_straight_runs
from measure import PROGRAM, print_table
from viewer_inputs import long_waves, repeated_json

WIDTH, LANES, PLACES_PER_ZOOM = 1750, 24, 15
QUERIES = ["frame", "hit", "find", "occurrences", "totals"]
Inputs = dict[str, Callable[[Path], Path]]


class Server:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdout
        self.process = process
        self.url = urlsplit(process.stdout.readline().strip())
        self.connection = http.client.HTTPConnection(self.url.netloc)
        self.milliseconds: dict[str, list[float]] = defaultdict(list)

    def ask(self, query: str, members: dict[str, Any] | None = None) -> Any:
        request = json.dumps({"query": query, **(members or {})}).encode()
        asked = time.perf_counter()
        self.connection.request("POST", self.url.path + "query", request)
        reply = self.connection.getresponse().read()
        self.milliseconds[query].append((time.perf_counter() - asked) * 1e3)
        answer = json.loads(reply[4 : 4 + struct.unpack_from("<I", reply)[0]])
        if "error" in answer:
            raise SystemExit(answer["error"])
        return answer

    def lanes(self) -> list[int]:
        return [track["id"] for track in self.ask("tracks")["tracks"] if track["kind"] == "lane"]

    def frame(self, start: float, end: float, lanes: list[int]) -> None:
        rows = [number for lane in lanes[:LANES] for level in range(3) for number in (lane, level)]
        self.ask("frame", {"from": start, "to": end, "width": WIDTH, "rows": rows})

    def processor_seconds(self) -> float:
        user, system = Path(f"/proc/{self.process.pid}/stat").read_text().split()[13:15]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def peak_bytes(self) -> int:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[0]) * 1024


@contextlib.contextmanager
def serve(folder: Path) -> Iterator[Server]:
    with subprocess.Popen(
        [PROGRAM, "view", folder, "--no-open"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()


def watch_loading(server: Server, began: float) -> tuple[float, float]:
    """Asks as often as the page does. Returns the seconds to the first frame with data, and to the end."""
    first_view = 0.0
    while True:
        status, lanes = server.ask("status"), server.lanes()
        if lanes and status["end"] > status["start"]:
            server.frame(status["start"], status["end"], lanes)
            first_view = first_view or time.perf_counter() - began
        if status["state"] != "loading":
            return first_view, time.perf_counter() - began
        time.sleep(0.1 if first_view and time.perf_counter() - began > 1 else 0.02)


def explore(server: Server) -> None:
    """At each zoom, does in random places what a user does there."""
    status, lanes, places = server.ask("status"), server.lanes(), random.Random(1)
    server.milliseconds.clear()
    span = whole = status["end"] - status["start"]
    while span >= 200:
        for _ in range(PLACES_PER_ZOOM):
            start = status["start"] + places.uniform(0, whole - span)
            server.frame(start, start + span, lanes)
            server.ask("totals", {"from": start, "to": start + span})
            pointer = {"track": places.choice(lanes), "time": start + span / 2, "reach": 3 * span / WIDTH}
            if found := server.ask("hit", pointer).get("slice"):
                server.ask("find", {"label": found["label"], "from": found, "wraps": True})
                count = server.ask("occurrences", {"label": found["label"], "count": 100})["count"]
                server.ask("occurrences", {"label": found["label"], "offset": places.randrange(count), "count": 100})
        span /= 2


def draw(server: Server, colouring: str = "category") -> list[float]:
    command = ["node", str(Path(__file__).with_name("draw_frames.mjs")), server.url.geturl(), colouring]
    return list(json.loads(subprocess.run(command, capture_output=True, check=True).stdout))


def spread(values: list[float]) -> str:
    ordered = sorted(values)
    return " / ".join(f"{ordered[round(share * (len(values) - 1))]:.1f}" for share in (0.5, 0.99)) if values else ""


def measure(title: str, folder: Path, draws: bool) -> tuple[list[str], list[str]]:
    """Returns a row of the table of loading, and one of the table of queries."""
    began = time.perf_counter()
    with serve(folder) as server:
        first_view, loaded = watch_loading(server, began)
        processor = server.processor_seconds()
        explore(server)
        count = next(int(value) for name, value in server.ask("status")["facts"] if name == "instructions")
        memory = server.peak_bytes()
        drawing = draw(server) if draws else []
    return (
        [
            title,
            f"{count / 1e6:.1f}",
            f"{first_view:.2f}",
            f"{loaded:.2f}",
            f"{processor:.2f}",
            f"{memory / 1e6:.0f}",
            f"{memory / count:.1f}",
        ],
        [title, *(spread(server.milliseconds[query]) for query in QUERIES), spread(drawing)],
    )


def measure_all(heading: str, inputs: Inputs, scratch: Path, draws: bool) -> None:
    rows = []
    for title, make in inputs.items():
        rows.append(measure(title, make(scratch / "input"), draws))
        shutil.rmtree(scratch / "input")
    print_table(
        f"The viewer, {heading}: loading (synthetic inputs)",
        [
            "Input",
            "Million instructions",
            "First view, s",
            "Loaded, s",
            "Processor, s",
            "Peak MB",
            "Bytes an instruction",
        ],
        [loading for loading, _ in rows],
    )
    print_table(
        f"The viewer, {heading}: milliseconds (median / 99th percentile)",
        ["Input", *QUERIES, "drawing"],
        [queries for _, queries in rows],
    )


def measure_colourings(scratch: Path) -> None:
    """On traces that can be analysed, which the causes need."""
    inputs = {
        "8 long gfx950 waves, simulated: 10 million instructions": long_waves(scratch / "input", instructions=1e7)
    }
    corpus = find_corpus()
    if corpus and any(corpus.glob("att/gfx950-mxfp4-gemm/*.out")):
        inputs["gfx950-mxfp4-gemm"] = corpus / "att/gfx950-mxfp4-gemm"
    else:
        print("NO CORPUS with code objects: drawing is not measured on the real GEMM (set TICKSCOPE_CORPUS)")
    rows = []
    for title, folder in inputs.items():
        with serve(folder) as server:
            rows.append([title, spread(draw(server, "category")), spread(draw(server, "cause"))])
    shutil.rmtree(scratch / "input")
    print_table(
        "The viewer, drawing: milliseconds (median / 99th percentile)", ["Input", "by category", "by cause"], rows
    )


def large_inputs(instructions: float) -> Inputs:
    inputs: Inputs = {"8 long gfx950 waves, simulated": partial(long_waves, instructions=instructions)}
    corpus = find_corpus()
    if not corpus or not any(corpus.glob("att/gfx950-mxfp4-pingpong/*.out")):
        print("NO CORPUS with code objects: the viewer is measured on simulated traces only (set TICKSCOPE_CORPUS)")
        return inputs
    for name, bytes_each in {"gfx950-mxfp4-pingpong": 8.6, "gfx1200-gemm": 4.55}.items():
        megabytes = instructions * bytes_each / 1e6
        inputs[f"{name}, joined, 3 engines"] = partial(
            join_largest, corpus / "att" / name, megabytes=megabytes, files=3
        )
    if instructions <= 1e8:
        source = next(corpus.glob("rocprofv3/mi350-attention-32-waves-a/ui_output*"))
        inputs["mi350-attention-32-waves-a, 32 copies, JSON"] = partial(repeated_json, source=source, copies=32)
    return inputs


SHAPES: Inputs = {
    "10,000 waves": partial(write_straight_runs, instructions=100, waves=10_000),
    "100,000 waves": partial(write_straight_runs, instructions=100, waves=100_000),
    "10 engines": partial(write_straight_runs, instructions=1000, waves=100, engines=10),
    "100 engines": partial(write_straight_runs, instructions=1000, waves=100, engines=100),
    "10 dispatches": partial(write_straight_runs, instructions=1000, waves=100, dispatches=10),
    "100 dispatches": partial(write_straight_runs, instructions=1000, waves=100, dispatches=100),
    "10,000 distinct instructions": partial(write_straight_runs, instructions=10_000, waves=100),
    "100,000 distinct instructions": partial(write_straight_runs, instructions=100_000, waves=100),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--billion", action="store_true", help="also view a billion instructions: 9 GB on disk, 11 GB of memory"
    )


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    measure_colourings(scratch)
    measure_all("100 million instructions", large_inputs(1e8), scratch, draws=True)
    measure_all("ten times as much of one thing", SHAPES, scratch, draws=False)
    if arguments.billion:
        measure_all("a billion instructions", large_inputs(1e9), scratch, draws=True)
