"""Large synthetic inputs for the viewer's benchmark. Each function fills a new folder or file and returns it."""

import json
from array import array
from pathlib import Path

from apple.writer import v2
from apple.writer.container import pack_records
from apple.writer.demo import THREADS, Scene
from gpu.writer import write_long

_LONG_BYTES_PER_INSTRUCTION = 7.55
_WORDS_PER_RECORD = 8


def long_waves(target: Path, instructions: float) -> Path:
    write_long(target, megabytes=instructions * _LONG_BYTES_PER_INSTRUCTION / 1e6)
    return target


def repeated_json(target: Path, source: Path, copies: int) -> Path:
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


def apple_events(target: Path, records: int) -> Path:
    """The demo's records over and over, each copy after the one before."""
    words = array("Q", pack_records(Scene(frames=12).records))
    times = words[::_WORDS_PER_RECORD]
    period = max(times) - min(times) + 1
    with target.open("wb") as file:
        file.write(v2([], THREADS))
        for copy in range(records // len(times)):
            words[::_WORDS_PER_RECORD] = array("Q", [time + copy * period for time in times])
            words.tofile(file)
    return target
