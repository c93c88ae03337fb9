import gzip
from collections.abc import Iterator

from apple.writer import CALL, MANIFEST, RETURN, Range, Recorder, atrc, pack_marks, pack_ranges, records_chunk, v3

RANGES = [Range(0x1000, 4, 10, CALL), Range(0x2000, 8, 30), Range(0x2040, 2, 5, RETURN), Range(0, 0, 0)] * 3


def seeds() -> Iterator[bytes]:
    start = v3(records_chunk(Recorder().map_image(bytes(16), 0x1000, "/bin/demo").records))
    files = [
        ("a/0-Ranges.bin", pack_ranges(RANGES)),
        ("a/0-UnitMarks.bin", pack_marks([(0, 1000), (4, 1100), (11, 1300)])),
        ("manifest.json", MANIFEST),
    ]
    for padding in (0, 3, 40):
        yield atrc(start, files, padding)
    yield atrc(start, files[:1], "file-aligned")
    yield atrc(start, [*files, ("../1-Ranges.bin", pack_ranges(RANGES[:2]))], 8)
    yield gzip.compress(atrc(start, files, 8), mtime=0)
