"""Joins copies of a trace into one large file, for benchmarks."""

from collections.abc import Iterator
from pathlib import Path

from .errors import WriterError
from .layouts import GFX9, LAYOUTS

_HEADER_BYTES = 8
_TOKEN_BYTES = {layout.prefix: layout.bits // 8 for name, layout in LAYOUTS[GFX9].items() if name != "header"}
_MISC, _TIME = LAYOUTS[GFX9]["misc"].prefix, LAYOUTS[GFX9]["time"].prefix
_CLOCK_BYTES = 6
_CYCLES_BETWEEN_COPIES = 1024
# Ends a last RDNA token that was cut short.
_RDNA_PADDING = bytes(16)


def join_copies(source: Path, output: Path, megabytes: float) -> int:
    """Writes enough copies of `source` for `megabytes` x 10^6 bytes, one after another in time. Returns how many."""
    content = source.read_bytes()
    header = int.from_bytes(content[:_HEADER_BYTES], "little")
    if len(content) <= _HEADER_BYTES:
        raise WriterError(f"{source} holds no tokens")
    if output.exists() and output.samefile(source):
        raise WriterError(f"{output} is the source; name another output")
    if header & 0x1FFF in (0, 0x11) and header >> 13 & 7 in (4, 5, 6):
        head, bodies = content[:_HEADER_BYTES], _gfx9_bodies(content[_HEADER_BYTES:])
    elif header & 0x7F == 0x11 and 1 <= header >> 7 & 0x3F <= 5:
        head, bodies = b"", _rdna_bodies(content)
    else:
        raise WriterError(f"{source} does not start with a thread trace header")

    output.parent.mkdir(parents=True, exist_ok=True)
    with output.open("wb") as file:
        size, copies = file.write(head), 0
        while copies == 0 or size < megabytes * 1e6:
            body = next(bodies)
            if not body:
                raise WriterError(f"{source} holds no whole token")
            size += file.write(body)
            copies += 1
    return copies


def _rdna_bodies(content: bytes) -> Iterator[bytes]:
    body = content + _RDNA_PADDING
    while True:
        yield body


def _gfx9_bodies(content: bytes) -> Iterator[bytes]:
    """Moves the TIME tokens of each copy on; otherwise its first reset would take the clock back."""
    clocks, whole_size, span = _scan_gfx9(content)
    body = bytearray(content[:whole_size])
    shift = 0
    while True:
        for offset, clock in clocks:
            body[offset : offset + _CLOCK_BYTES] = ((clock + shift) % 2**48).to_bytes(_CLOCK_BYTES, "little")
        yield bytes(body)
        shift += span


def _scan_gfx9(content: bytes) -> tuple[list[tuple[int, int]], int, int]:
    """Returns the (offset, value) of each clock, the size of the whole tokens, and more cycles than they span."""
    clocks = []
    offset = ticks = 0
    while offset < len(content):
        first_byte = content[offset]
        kind = first_byte & 15
        end = offset + _TOKEN_BYTES[kind]
        if end > len(content):
            break
        ticks += (first_byte >> 4 | (content[offset + 1] & 15) << 4) if kind == _MISC else first_byte >> 4 & 1
        if kind == _TIME:
            clocks.append((end - _CLOCK_BYTES, int.from_bytes(content[end - _CLOCK_BYTES : end], "little"), ticks))
        offset = end
    # A reset can skip cycles that no delta counts: the most is the spread of (clock - deltas so far).
    origins = [clock - 4 * ticks_before for _, clock, ticks_before in clocks] or [0]
    span = 4 * ticks + (max(origins) - min(origins)) // 4 * 4 + _CYCLES_BETWEEN_COPIES
    return [(at, clock) for at, clock, _ in clocks], offset, span
