"""Made-up programs and libraries, and the files that hold their symbols."""

import hashlib
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

FIRST_FUNCTION, FUNCTION_BYTES, PLACE_BYTES = 0x4000, 0x400, 0x10
# Where an image was linked to lie, which is not where it is loaded.
LINKED_AT = 0x1_0000_0000


class Line(NamedTuple):
    """A function, and where in its source it is."""

    function: str
    file: str | None = None
    line: int = 0


class Place(NamedTuple):
    """An address in code. `lines` has its function, and then those that are inlined there, the innermost last."""

    image: "Image"
    address: int
    lines: tuple[Line, ...]


@dataclass(eq=False)
class Image:
    """It gets its functions as places in them are asked for."""

    path: str
    start: int
    functions: dict[str, list[Place]] = field(default_factory=dict)

    @property
    def uuid(self) -> UUID:
        return UUID(bytes=hashlib.sha256(self.path.encode()).digest()[:16])

    @property
    def size(self) -> int:
        return FIRST_FUNCTION + FUNCTION_BYTES * (len(self.functions) + 1)

    def offsets(self) -> dict[str, int]:
        return {name: FIRST_FUNCTION + FUNCTION_BYTES * number for number, name in enumerate(self.functions)}

    def at(self, function: str, file: str | None = None, line: int = 0, inlined: Sequence[Line] = ()) -> Place:
        lines = (Line(function, file, line), *inlined)
        places = self.functions.setdefault(function, [])
        for place in places:
            if place.lines == lines:
                return place
        if len(places) * PLACE_BYTES == FUNCTION_BYTES:
            raise ValueError(f"{function} has no room for another place")
        # In the middle of its bytes, so that it serves as a pc and as a return address.
        offset = self.offsets()[function] + len(places) * PLACE_BYTES + PLACE_BYTES // 2
        places.append(Place(self, self.start + offset, lines))
        return places[-1]


class Strings:
    """The offset 0 stands for none."""

    def __init__(self) -> None:
        self.data = bytearray(1)
        self.offsets: dict[str | None, int] = {None: 0}

    def add(self, text: str | None) -> int:
        if text is not None and text not in self.offsets:
            self.offsets[text] = len(self.data)
            self.data += text.encode() + b"\0"
        return self.offsets[text]


def symbols_archive(image: Image, version: int = 7) -> bytes:
    strings = Strings()
    functions, inlined, lines = [], [], []
    for name, offset in image.offsets().items():
        functions.append(struct.pack("<6I", offset, FUNCTION_BYTES, 0, 0, strings.add(name), 0))
        for place in image.functions[name]:
            extent = (place.address - image.start - PLACE_BYTES // 2, PLACE_BYTES)
            for caller, callee in zip(place.lines, place.lines[1:], strict=False):
                call = (strings.add(caller.file), caller.line, 1)
                inlined.append(struct.pack("<9I", *extent, 0, 0, strings.add(callee.function), 0, *call))
            if place.lines[-1].file:
                lines.append(struct.pack("<5I", *extent, strings.add(place.lines[-1].file), place.lines[-1].line, 1))
    segments = [struct.pack("<QQ16s", 0, image.size, b"__TEXT")]
    sections = [struct.pack("<QQII", FIRST_FUNCTION, image.size - FIRST_FUNCTION, strings.add("__TEXT __text"), 0)]
    tables = [segments, sections, functions, inlined, lines]
    unknown = bytes(len(functions) * (8 if version == 1 else 4))
    body = b"".join(entry for table in tables for entry in table) + unknown + strings.data
    counts = struct.pack("<7I", version, 0x60 + len(body), *map(len, tables))
    return counts + struct.pack("<24x16s16xI8x", image.uuid.bytes, len(strings.data)) + body


def signature(pid: int, images: Sequence[Image]) -> bytes:
    """Where the images of a process lay, as form.template has it."""
    data = struct.pack("<III8xI", 0xFF01FF02, 1, pid, len(images))
    for image in images:
        path = image.path.encode()
        path += bytes(8 - len(path) % 8)
        data += struct.pack("<16s32xII", image.uuid.bytes, 2, len(path)) + path
        data += struct.pack("<16sQQ", b"__TEXT", image.start, image.size)
        data += struct.pack("<16sQQ", b"__DATA", image.start + image.size, FUNCTION_BYTES)
    return data
