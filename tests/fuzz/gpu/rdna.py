from collections.abc import Iterator

from .stream import stream_seeds


def seeds() -> Iterator[bytes]:
    return stream_seeds(["gfx1030", "gfx1100", "gfx1201", "gfx1250"])
