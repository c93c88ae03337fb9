import gzip
from collections.abc import Iterator

from gpu.writer import rgp

from .container import BASE, code, stream


def seeds() -> Iterator[bytes]:
    for chip, family, header_bytes in [("gfx1100", "gfx11", 0), ("gfx90a", "gfx9", 8)]:
        stages = [rgp.Stage(code(chip)), rgp.Stage(code(chip), "ps", wave_size=64)]
        objects = rgp.code_objects(rgp.pipeline_object(1, stages[0]), rgp.pipeline_object(2, *stages))
        loads = rgp.load_events((2, BASE + 4096), (1, BASE))
        engines = [chunk for number in (0, 1) for chunk in rgp.engine(number, stream(chip, 0)[header_bytes:], family)]
        yield from (rgp.capture(objects, loads, *engines, rgp.Chunk(128, bytes(size))) for size in range(4))
    linked = rgp.code_objects(code("gfx1100").image)
    converted = rgp.capture(linked, rgp.load_events((7, BASE)), *rgp.engine(0, stream("gfx1100", 0x1300)))
    yield converted
    yield gzip.compress(converted, mtime=0)
