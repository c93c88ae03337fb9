"""Where the real traces are, for tests and benchmarks."""

import os
from pathlib import Path


def find_corpus() -> Path | None:
    if os.environ.get("TICKSCOPE_CORPUS") == "none":
        return None
    places = [
        os.environ.get("TICKSCOPE_CORPUS"),
        Path.home() / ".cache/tickscope/corpus",
        Path(__file__).resolve().parent.parent / "../shared/corpus",
    ]
    return next((Path(place).resolve() for place in places if place and Path(place, "att").is_dir()), None)
