import tempfile
from collections.abc import Iterator
from pathlib import Path

from apple.writer.images import symbols_archive
from apple.writer.linked import link
from apple.writer.macho import X86_64, fat, macho

from .runs import IMAGE


def seeds() -> Iterator[bytes]:
    yield from (symbols_archive(IMAGE, version) for version in (1, 7))
    yield macho(IMAGE, stripped=["UIApplicationMain"])
    yield from (fat([macho(IMAGE, X86_64), macho(IMAGE)], is_wide) for is_wide in (False, True))
    for dwarf_version in (4, 5):
        with tempfile.TemporaryDirectory() as folder:
            link(Path(folder), dwarf_version)
            yield Path(folder, "demo.dSYM/Contents/Resources/DWARF/demo").read_bytes()
