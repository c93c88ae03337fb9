"""One shader engine's token stream: packs tokens and keeps the clock."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from .errors import WriterError
from .layouts import GFX9, LAYOUTS, VERSION_OF_CHIP, Layout

_TARGET_FIELDS = ("cu", "wgp", "sa", "simd")


class Token(NamedTuple):
    """A packed token, less its delta, that can be written any number of times."""

    word: int
    bits: int
    delta_shift: int
    max_gap: int  # the most cycles that its delta field can hold
    own_cycles: int  # cycles that its fields already add to the clock


class Stream:
    """Writes tokens at given times, and adds time tokens where a delta is too small.

    `now` is the sum of all deltas: it does not follow the time resets of gfx9.
    """

    def __init__(self, chip: str, **header: int) -> None:
        if chip not in VERSION_OF_CHIP:
            raise WriterError(f"unknown chip '{chip}'; known: {' '.join(VERSION_OF_CHIP)}")
        self.version = VERSION_OF_CHIP[chip]
        self.is_gfx9 = self.version == GFX9
        self.tick = 4 if self.is_gfx9 else 1
        self.now = 0
        self._bytes = bytearray()
        self._spare_nibble: int | None = None
        self._fillers: dict[int, tuple[int, int, int]] = {}
        defaults = {"legacy": 0x11, "model": 4, "simds": 15, "cu": 1} if self.is_gfx9 else {"version": self.version}
        header = defaults | header
        self.target = {name: header[name] for name in _TARGET_FIELDS if name in header}
        self.raw(self.layout("header").pack(header), 64)

    def layout(self, name: str) -> Layout:
        layouts = LAYOUTS[self.version]
        if name not in layouts:
            raise WriterError(f"unknown token '{name}'; this chip has: {' '.join(layouts)}")
        return layouts[name]

    def pack(self, name: str, **fields: int) -> Token:
        """Fields that name a place default to the header's target, and all others to 0."""
        layout = self.layout(name)
        target = {field: value for field, value in self.target.items() if field in layout.fields}
        word = layout.pack(target | fields)
        own_cycles = self._own_cycles(name, fields)
        if own_cycles is not None or "delta" not in layout.fields:
            return Token(word, layout.bits, 0, 0, own_cycles or 0)
        shift, width = layout.fields["delta"]
        return Token(word, layout.bits, shift, ((1 << width) - 1) * self.tick, 0)

    def token(self, name: str, at: int | None = None, **fields: int) -> None:
        """Writes one token at time `at`, or else as early as it can be."""
        token = self.pack(name, **fields)
        self.write([(self.now + token.own_cycles if at is None else at, token)])

    def write(self, timed_tokens: Iterable[tuple[int, Token]]) -> None:
        """Writes (time, token) pairs, which must be in order of time."""
        raw, tick = self.raw, self.tick
        for time, (word, bits, delta_shift, max_gap, own_cycles) in timed_tokens:
            gap = time - own_cycles - self.now
            if gap < 0 or gap % tick:
                raise WriterError(f"time {time} cannot follow {self.now}: the clock only rises, in steps of {tick}")
            while gap > max_gap:
                filler, filler_bits, cycles = self._fillers.get(gap) or self._make_filler(gap)
                raw(filler, filler_bits)
                gap -= cycles
            raw(word | gap // tick << delta_shift, bits)
            self.now = time

    def advance(self, time: int) -> None:
        """Moves the clock to `time` with time tokens alone."""
        self.write([(time, Token(0, 0, 0, 0, 0))])

    def raw(self, word: int, bits: int) -> None:
        """Appends `bits` bits, a multiple of 4, and leaves the clock alone."""
        if self._spare_nibble is not None:
            word = word << 4 | self._spare_nibble
            bits += 4
            self._spare_nibble = None
        if bits & 4:
            bits -= 4
            self._spare_nibble = word >> bits
            word &= (1 << bits) - 1
        self._bytes += word.to_bytes(bits >> 3, "little")

    @property
    def size(self) -> int:
        """The bytes that take() would return."""
        return len(self._bytes) + (self._spare_nibble is not None)

    def take(self) -> bytes:
        """Returns what was written since the last call, padded to a whole byte."""
        if self._spare_nibble is not None:
            self.raw(0, 4)
        taken = bytes(self._bytes)
        self._bytes.clear()
        return taken

    def _own_cycles(self, name: str, fields: Mapping[str, int]) -> int | None:
        """Cycles that the given fields add to the clock, or None if the delta is ours to choose."""
        if name == "time" and not self.is_gfx9:
            return fields.get("delta", 0) + self._time_bias()
        if name == "time_short":
            return fields.get("delta", 0) + 1
        if name == "stamp":
            adds_time = fields.get("kind") == 1 if self.version == 2 else not fields.get("rt")
            return fields.get("value", 0) if adds_time else 0
        if name == "valu" and self.version == 5:
            code = fields.get("code", 0)
            return code % (4 if code < 12 else 2) + 1
        return fields["delta"] * self.tick if "delta" in fields else None

    def _time_bias(self) -> int:
        return 1 if self.version == 5 else 4

    def _make_filler(self, gap: int) -> tuple[int, int, int]:
        bias = self._time_bias()
        if self.is_gfx9:
            token = self.pack("misc", delta=min(gap // 4, 255))
        elif bias <= gap <= 3 * (15 + bias):
            token = self.pack("time", delta=min(gap - bias, 15))
        else:
            value = min(gap, 2**32)
            token = self.pack("stamp", kind=1, value=value) if self.version == 2 else self.pack("stamp", value=value)
        filler = self._fillers[gap] = (token.word, token.bits, token.own_cycles)
        return filler
