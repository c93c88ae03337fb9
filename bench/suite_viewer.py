"""The viewer's side of the program: time to the first view, memory, and the cost of a frame."""

import argparse
import contextlib
import http.client
import json
import random
import re
import struct
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from corpus_folder import find_corpus
from measure import PROGRAM, print_table
from writer import join_copies, write_long

WIDTH, LANES, FRAMES_PER_ZOOM = 1750, 24, 40


class Server:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdout
        self.process = process
        self.url = urlsplit(process.stdout.readline().strip())
        self.connection = http.client.HTTPConnection(self.url.netloc)
        self.reply_bytes = 0

    def ask(self, request: dict[str, Any]) -> Any:
        self.connection.request("POST", self.url.path + "query", json.dumps(request).encode())
        reply = self.connection.getresponse().read()
        self.reply_bytes = len(reply)
        members = json.loads(reply[4 : 4 + struct.unpack_from("<I", reply)[0]])
        if "error" in members:
            raise SystemExit(members["error"])
        return members

    def lane_rows(self) -> list[int]:
        lanes = [track["id"] for track in self.ask({"query": "tracks"})["tracks"] if track["kind"] == "lane"]
        return [number for lane in lanes[:LANES] for level in range(3) for number in (lane, level)]

    def frame(self, start: float, end: float, rows: list[int]) -> None:
        self.ask({"query": "frame", "from": start, "to": end, "width": WIDTH, "rows": rows})

    def peak_megabytes(self) -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[0]) * 1024 / 1e6


@contextlib.contextmanager
def serve(folder: Path) -> Iterator[Server]:
    with subprocess.Popen(
        [PROGRAM, "view", folder, "--no-open"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()


def measure(title: str, folder: Path) -> list[str]:
    began = time.perf_counter()
    first_view = 0.0
    with serve(folder) as server:
        while True:
            status, rows = server.ask({"query": "status"}), server.lane_rows()
            if rows and not first_view and status["end"] > status["start"]:
                server.frame(status["start"], status["end"], rows)
                first_view = time.perf_counter() - began
            if status["state"] != "loading":
                break
            time.sleep(0.01)
        loaded = time.perf_counter() - began
        seconds, sizes, places = [], [], random.Random(1)
        span = whole = status["end"] - status["start"]
        while span >= 200:
            for _ in range(FRAMES_PER_ZOOM):
                start = status["start"] + places.uniform(0, whole - span)
                asked = time.perf_counter()
                server.frame(start, start + span, rows)
                seconds.append(time.perf_counter() - asked)
                sizes.append(server.reply_bytes)
            span /= 2
        memory = server.peak_megabytes()

    def spread(values: list[float]) -> str:
        return " / ".join(f"{sorted(values)[round(share * (len(values) - 1))]:.1f}" for share in (0.5, 0.99, 1))

    count = next(int(value) for name, value in status["facts"] if name == "instructions")
    return [
        title,
        f"{count / 1e6:.1f}",
        str(len(rows) // 6),
        f"{first_view:.2f}",
        f"{loaded:.2f}",
        f"{memory:.0f}",
        spread([each * 1e3 for each in seconds]),
        spread([each / 1e3 for each in sizes]),
    ]


def repeat_raw(case: Path, target: Path) -> Path:
    """The largest file, joined, as three engines, so that lanes fill the screen."""
    target.mkdir()
    for file in case.glob("*.out"):
        (target / file.name).symlink_to(file)
    largest = max(case.glob("*.att"), key=lambda file: file.stat().st_size)
    start, _, dispatch = largest.name.rsplit("_", 2)
    for engine in range(3):
        join_copies(largest, target / f"{start}_{engine}_{dispatch}", 29)
    return target


def repeat_decoded(source: Path, target: Path, copies: int) -> Path:
    target.mkdir()
    (target / "code.json").symlink_to(source / "code.json")
    for file in source.glob("se*_wv0.json"):
        document = json.loads(file.read_text())
        wave = document["wave"]
        for copy in range(copies):
            name = file.name.replace("wv0", f"wv{copy}")
            (target / name).write_text(json.dumps(document, separators=(",", ":")))
            step = 400_000  # longer than the capture
            wave["begin"], wave["end"] = wave["begin"] + step, wave["end"] + step
            for row in wave["instructions"]:
                row[0] += step
    return target


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    write_long(scratch / "long", megabytes=76)
    inputs = {"8 long gfx950 waves, simulated": scratch / "long"}
    corpus = find_corpus()
    if corpus and any(corpus.glob("att/gfx950-mxfp4-pingpong/*.out")):
        decoded = next(corpus.glob("rocprofv3/mi350-attention-32-waves-a/ui_output*"))
        inputs["gfx950-mxfp4-pingpong, joined"] = repeat_raw(corpus / "att/gfx950-mxfp4-pingpong", scratch / "raw")
        inputs["mi350-attention-32-waves-a, 32 copies, JSON"] = repeat_decoded(decoded, scratch / "ui_output", 32)
    else:
        print("NO CORPUS with code objects: the viewer is measured on a simulated trace only (set TICKSCOPE_CORPUS)")
    print_table(
        f"The viewer: synthetic inputs; frames of {WIDTH} pixels at every zoom (median / 99th percentile / most)",
        ["Input", "Million instructions", "Lanes", "First view, s", "Loaded, s", "Peak MB", "Frame, ms", "Frame, kB"],
        [measure(title, folder) for title, folder in inputs.items()],
    )
