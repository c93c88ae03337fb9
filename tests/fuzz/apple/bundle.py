from collections.abc import Iterator
from pathlib import Path

from apple.writer.bundle import bundle, save_folder, zipped
from fuzz import join

from .runs import runs

CORE = "corespace/run1/core"
# As in bundle.c.
NAMES = [
    "form.template",
    *(f"{CORE}/uniquing/{name}" for name in ("strings", "EngineeringTypes.etypes")),
    *(
        f"{CORE}/uniquing/{folder}/integeruniquer.{part}"
        for folder in ("arrayUniquer", "typedArrayUniquer")
        for part in ("index", "data")
    ),
    *(
        f"{CORE}/stores/indexed-store-{number}/{name}"
        for number in range(3)
        for name in ("schema.xml", "bulkstore", "bulkstore_descriptor")
    ),
]


def set_up(folder: Path) -> None:
    """The archive of symbols stays as it is. The target apple_symbols changes one."""
    save_folder(folder / "a.trace", bundle(runs()[0]))


def without_padding(name: str, content: bytes) -> bytes:
    """Most changes to a store would otherwise fall between its header and its rows."""
    if not name.endswith("bulkstore"):
        return content
    return content[:12] + (24).to_bytes(4, "little") + content[16:24] + content[4096:].rstrip(b"\0") + bytes(128)


def seeds() -> Iterator[bytes]:
    for run in runs():
        for xcode in (8, 10, 16):
            files = bundle(run, xcode=xcode, compressed=False)
            yield join(*(without_padding(name, files.get(name, b"")) for name in NAMES))
    files = bundle(runs()[0])
    yield join(*(files[name] for name in NAMES))
    yield zipped(files)
