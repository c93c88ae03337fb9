from collections.abc import Iterator
from pathlib import Path

from apple.writer.demo import demo


def set_up(folder: Path) -> None:
    (folder / "trace").write_bytes(demo(1))


def seeds() -> Iterator[bytes]:
    markers = '{"version": 1, "markers": [{"time": 7, "name": "\\u00e9"}, {"time": -1.5e3}, 4], "more": [null, true]}'
    palette = '{"version": 1, "preset": "att",\r\n"colors": {"LDS": "#a87329", "VALU": 3}}'
    for text in (markers, palette, '{"version": 2}'):
        yield from (text.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16"))
