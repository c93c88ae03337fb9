"""Large synthetic inputs for the viewer's benchmark. Each function fills a new folder and returns it."""

import json
from pathlib import Path

from gpu.writer import write_long

_LONG_BYTES_PER_INSTRUCTION = 7.55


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
