from collections.abc import Iterator

from .stream import stream_seeds


def seeds() -> Iterator[bytes]:
    return stream_seeds(["gfx950"])
