import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from apple.writer.bundle import bundle, save_folder
from apple.writer.bundle_demo import demo_run
from apple.writer.demo import demo as apple_demo
from gpu.writer import write_demo
from npu.writer.demo import write_demo as write_npu_demo

from .. import PROGRAM

SESSIONS = 5
SLICE = {"track": 3, "level": 0, "index": 40}
REQUESTS: list[dict[str, Any]] = [
    {"query": "status", "generation": 1},
    {"query": "tracks"},
    {"query": "frame", "from": 0, "to": 9000, "width": 90, "rows": [0, 0, 1, 0, 3, 0, 3, 1, 3, 2, 4, 0]},
    {"query": "frame", "from": 2000, "to": 90000000, "width": 300, "rows": [2, 0, 5, 1, 6, 0]},
    {"query": "hit", "track": 3, "level": 0, "time": 3000, "reach": 20, "subRow": 1, "brief": False},
    {"query": "slice", **SLICE},
    {"query": "find", "text": "wait", "from": {"start": 900, **SLICE}, "backwards": True, "wraps": True},
    {"query": "find", "text": "0x1f", "wraps": True, "resume": {"start": 900, "hasWrapped": True, **SLICE}},
    {"query": "frame", "from": 2000, "to": 2100, "width": 300, "rows": [3, 3, 4, 3]},
    {"query": "markers", "change": "name", "time": 7, "name": "é"},
    {"query": "palette", "preset": "att", "name": "LDS", "forget": True},
    {"query": "find", "label": 40, "track": 3, "level": 0},
    {"query": "table", "table": 0, "filter": "a 1", "sort": 1, "descending": True, "offset": 1, "count": 9},
    {"query": "table", "table": 0, "onlyColumn": 5, "onlyValue": "read", "count": 9},
    {"query": "tableRow", "table": 0, "row": 2},
    {"query": "flame", "flame": 0, "focus": 1},
    {"query": "markers", "change": "remove", "time": 7},
    {"query": "palette", "name": "LDS", "color": "#102030", "reset": False},
    {"query": "code"},
    {"query": "totals", "from": 100, "to": 5000, "track": 3, "wave": 0},
    {"query": "laneCounts", "tracks": [3, 4]},
    {"query": "occurrences", "label": 60, "track": 3, "offset": 1, "count": 5},
    {"query": "occurrences", "label": 60, "from": 100, "to": 5000, "sort": "stall", "descending": True, "count": 5},
    {"query": "occurrenceRow", "label": 60, "sort": "wave", "atStart": 900, "atTrack": 3, "atIndex": 59},
    {"query": "nextOccurrence", "label": 60, "track": 3, "wave": 0, "atStart": 900, "backwards": True},
    {"query": "liveCounts"},
    {"query": "liveSet", "label": 60},
    {"query": "instruction", "label": 60},
    {"query": "registerUses", "label": 60, "operand": 1, "nearTrack": 3, "nearLevel": 0, "nearIndex": 40},
    {"query": "registerUses", "label": 90, "operand": 0, "from": 100, "to": 200, "track": 3, "wave": 1},
    {"query": "source", "label": 60, "depth": 1},
    {"query": "profileThreads"},
    {"query": "calls", "path": [0, 1], "threads": [0, 1], "onlyRunning": True},
    {"query": "calls", "from": 100, "to": 900000000, "bottomUp": True, "path": [2]},
    {"query": "profileLines", "function": 3, "from": 100, "to": 900000000, "threads": [0]},
    {"query": "calls", "find": 2},
    {"query": "report", "section": "diff", "version": 1},
    {"query": "report", "section": "launch"},
    {"query": "report", "section": "overview"},
    {"query": "survey"},
    {"query": "report", "section": "findings"},
    {"query": "report", "section": "iteration", "loop": 0},
    {"query": "iteration", "loop": 0, "compares": False},
    {"query": "iteration", "compares": True},
    {"query": "alignedOutline", "version": 1},
    {"query": "alignedLines", "lines": [0, 7, 40], "version": 1},
    {"query": "alignedLineOf", "row": 12},
    {"query": "analyse"},
    {"query": "context", "from": 100, "to": 5000, **SLICE},
    {"query": "open", "path": "npu"},
]
OF_TABS: list[dict[str, Any]] = [
    {"query": "status", "tab": 1, "shows": 0},
    {"query": "table", "tab": 1, "table": 0, "filter": "e", "sort": 0, "count": 9},
    {"query": "table", "tab": 1, "table": 0, "filter": "ea 1", "sort": 3, "count": 9},
    {"query": "tracks", "tab": 2, "generation": 1},
    {"query": "selectView", "tab": 2, "view": 0},
    {"query": "cancel", "tab": 2},
    {"query": "close", "tab": 1},
]


def set_up(folder: Path) -> None:
    for chip in ("gfx950", "gfx1201"):
        write_demo(folder / chip, chip, iterations=3, engines=1)
    (folder / "apple.atrc").write_bytes(apple_demo(2))
    save_folder(folder / "apple.trace", bundle(demo_run()))
    write_npu_demo(folder / "npu", PROGRAM)


def seeds() -> Iterator[bytes]:
    lines = [json.dumps(request, separators=(",", ":")).encode() for request in REQUESTS]
    for session in range(SESSIONS):
        yield from (bytes([session]) + line for line in lines)
        yield bytes([session]) + "\n".join(map(json.dumps, OF_TABS)).encode()
        yield bytes([session]) + b'{"query":"selectView","view":0}\n' + lines[2] + b'\n{"query":"cancel"}'
        yield bytes([session]) + b'{"query":"frame","from":\xfe,"to":\xff,"width":1,"rows":[0,0,3,0,3,1,4,0]}'
