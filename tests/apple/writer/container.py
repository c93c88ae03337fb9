"""The three file formats, and the chunks of the third."""

import plistlib
import struct
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .records import WORD, Record

TEXT_KEYS = ("cm", "p", "send", "sub", "cat", "f")


class Thread(NamedTuple):
    tid: int
    pid: int
    process: str


def pack_records(records: Iterable[Record], word: int = 8) -> bytes:
    return b"".join(record.pack(word) for record in records)


def pack_threads(threads: Iterable[Thread], word: int = 8) -> bytes:
    layout = "<Qi20s" if word == 8 else "<Ii20s"
    return b"".join(struct.pack(layout, tid, pid, name.encode()) for tid, pid, name in threads)


def pad(data: bytes, alignment: int) -> bytes:
    return data + bytes(-len(data) % alignment)


def v1(records: Iterable[Record], threads: Sequence[Thread] = (), word: int = 8) -> bytes:
    header = pad(struct.pack("<IIQI", 0x55AA0101, len(threads), 1753350000, 250000), word)
    return pad(header + pack_threads(threads, word), 4096) + pack_records(records, word)


def v2(records: Iterable[Record], threads: Sequence[Thread] = (), word: int = 8, alignment: int = 4096) -> bytes:
    header = struct.pack("<II12xIQ256x", 0x55AA0200, len(threads), word == 8, 24_000_000)
    return pad(header + pack_threads(threads, word), alignment) + pack_records(records, word)


def stackshot(items: Iterable[bytes]) -> bytes:
    """The frame of one, as a live stream has it between records. The items mean nothing."""
    typed = [(0x59A25807, b""), *((0x905, pad(item, 16)) for item in items), (0xF19158ED, b"")]
    return b"".join(struct.pack("<IIQ", kind, len(data), 0) + data for kind, data in typed)


def chunk(tag: int, payload: bytes, major: int = 0, length: int | None = None) -> bytes:
    return pad(struct.pack("<IHHQ", tag, major, 0, len(payload) if length is None else length) + payload, 8)


def v3(*chunks: bytes, header_chunks: bytes = b"", word: int = 8, wall_time: bool = True) -> bytes:
    """Ticks last 125/3 ns. With `wall_time`, tick 1000 is 2025-07-24 09:40:00.25 UTC, two hours east."""
    clock = (1000, 1753350000, 250000, -120) if wall_time else (0, 0, 0, 0)
    return chunk(0x55AA0300, struct.pack("<IIQQIiII", 125, 3, *clock, 0, word == 8) + header_chunks, 1) + b"".join(
        chunks
    )


def plist_chunk(tag: int, value: Any, major: int = 0) -> bytes:
    return chunk(tag, plistlib.dumps(value, fmt=plistlib.FMT_BINARY, sort_keys=False), major)


def thread_map_chunk(threads: Iterable[Thread], word: int = 8) -> bytes:
    return chunk(0x1D00, pack_threads(threads, word))


def records_chunk(records: Iterable[Record], word: int = 8) -> bytes:
    return chunk(0x1E00, bytes(8) + pack_records(records, word))


def varint(value: int, signed: bool) -> bytes:
    value &= WORD
    if signed and value >> 63:
        value -= 2**64
    for size in range(1, 9):
        limit = 2 ** (7 * size - signed)
        if -limit <= value < limit:
            return (value << size | 1 << size - 1).to_bytes(size, "little", signed=signed)
    return b"\0" + value.to_bytes(8, "little", signed=signed)


def compress(records: Iterable[Record]) -> list[bytes]:
    """The encoding of each record, against whichever of the last 16 makes it shortest."""
    history: list[tuple[int, ...]] = [(0,) * 6] * 16
    time, encoded = 0, []
    for record in records:
        fields = (*record.arguments, record.tid, record.debugid | record.cpu << 32)
        choices = []
        for back, reference in enumerate(history):
            control, changes = back << 12, b""
            for place, (value, old) in enumerate(zip(fields, reference, strict=True)):
                mode = (0, old, old ^ 3, value).index(value)
                control |= mode << 2 * place
                changes += varint(value - old, True) if mode == 3 else b""
            choices.append(struct.pack("<H", control) + varint(record.timestamp - time, False) + changes)
        encoded.append(min(choices, key=len))
        history, time = [fields, *history[:15]], record.timestamp
    return encoded


def compressed_chunk(records: Iterable[Record]) -> bytes:
    return chunk(0x1F00, bytes(12) + b"".join(compress(records)))


def logs_chunks(events: Iterable[Mapping[str, Any]]) -> bytes:
    """The events, then their texts. An event gives its texts in place, and its time as ticks of `v3` in "mct"."""
    index: dict[str, int] = {}
    packed: list[dict[str, Any]] = []
    for event in events:
        seconds, microseconds = divmod(1753350000_250000 + (event["mct"] - 1000) // 24, 10**6)
        texts = {key: index.setdefault(event[key], len(index)) for key in TEXT_KEYS if key in event}
        packed.append({"ud": {"sec": seconds, "usec": microseconds}, "utz": {"mw": -120, "dt": 0}, **event, **texts})
    return plist_chunk(0x8011, {"Events": packed}) + plist_chunk(0x8012, {"StringIndex": index})
