"""CPU Trace files, in the layouts that reverse engineering gives for format 7.1."""

import json
import struct
from collections.abc import Iterable
from typing import NamedTuple

from .container import chunk

JUMP, CALL, RETURN = 1, 3, 4
PAGE = 16384
MANIFEST = json.dumps({"Synthetic": True, "VersionInfo": {"format_maj_ver": 7, "format_min_ver": 1}}).encode()


class Range(NamedTuple):
    address: int
    instructions: int
    cycles: int
    ending: int = JUMP
    high_bits: int = 0


def pack_ranges(ranges: Iterable[Range]) -> bytes:
    return b"".join(
        struct.pack("<QI", address >> 2 | count << 47, cycles | ending << 22 | high << 26)
        for address, count, cycles, ending, high in ranges
    )


def pack_marks(marks: Iterable[tuple[int, int]]) -> bytes:
    """Each is a range's index and a time."""
    return b"".join(struct.pack("<QQQ", number, index, time) for number, (index, time) in enumerate(marks))


def atrc(start: bytes, files: Iterable[tuple[str, bytes]], padding: str | int = "file-aligned") -> bytes:
    """Adds the files to a version 3 trace. `padding` names a rule for the zeros before a content, or counts them."""
    for key, content in files:
        header = json.dumps({"Key": key}).encode()
        rules = {
            "file-aligned": -(len(start) + 16 + len(header)) % PAGE,
            "payload-aligned": PAGE - len(header),
            "fixed-gap": 16324,
        }
        start += chunk(0x1000A, header + bytes(padding if isinstance(padding, int) else rules[padding]) + content)
    return start
