"""AI Engine event traces: frames, packets, and the files that hosts save them in."""

import itertools
import random
import struct
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

EVENT_TIME, EVENT_PC, EXECUTION = range(3)
SYNC_CYCLES = 1 << 18
FILLER = b"\xfe"
PAYLOAD_BYTES = 28
PACKET_TYPES = {"core": 0, "mem": 1, "shim": 2, "memtile": 3}

# The first bits of a frame, its bytes, and the bits of its gap.
SINGLES = ((0b0, 1, 4), (0b100, 2, 10), (0b101, 3, 18))
MULTIPLES = ((0b1100, 2, 4), (0b110100, 3, 10), (0b110101, 4, 18))

# A mask of slots, and for how many cycles just those hold.
Hold = tuple[int, int]


@dataclass(frozen=True)
class Port:
    """A DMA channel at the stream switch. Data leaves the switch at a master."""

    channel: int
    is_master: bool


@dataclass(frozen=True)
class Unit:
    """A trace unit as a design sets it up. An event is a name or a number."""

    module: str = "core"
    column: int = 0
    row: int = 2
    events: Sequence[str | int] = ()
    ports: Sequence[Port] = ()
    mode: int = EVENT_TIME
    packet_type: int | None = None

    @property
    def type(self) -> int:
        return PACKET_TYPES[self.module] if self.packet_type is None else self.packet_type

    def header(self, shift: int = 0, routing_id: int = 1) -> int:
        word = (self.column + shift) << 21 | self.row << 16 | self.type << 12 | routing_id
        return word | (word.bit_count() % 2 == 0) << 31


@dataclass
class Frames:
    """The bytes that one unit sends. With `chance`, it picks at random among the encodings that mean the same."""

    chance: random.Random | None = None
    data: bytearray = field(default_factory=bytearray)

    def put(self, frame: bytes) -> "Frames":
        room = -len(self.data) % 4
        if len(frame) > room or (self.chance and self.chance.random() < 0.05):
            self.data += FILLER * room
        self.data += frame
        return self

    def start(self, timer: int = 0, mode: int = EVENT_TIME, overrun: bool = False) -> "Frames":
        return self.put(bytes([0xF0 | overrun << 2 | mode]) + timer.to_bytes(7))

    def stop(self, gap: int = 0) -> "Frames":
        self.put((0b110111 << 26 | self.sync(gap)).to_bytes(4))
        return self.flush()

    def flush(self) -> "Frames":
        self.data += FILLER * (-len(self.data) % PAYLOAD_BYTES)
        return self

    def sync(self, gap: int) -> int:
        """Passes as much of a gap as no frame has room for, and returns the rest."""
        for _ in range(gap // SYNC_CYCLES):
            self.put(b"\xff")
        return gap % SYNC_CYCLES

    def event(self, mask: int, gap: int = 0) -> "Frames":
        gap = self.sync(gap)
        frames = []
        if mask.bit_count() == 1:
            frames += [(((tag << 3 | mask.bit_length() - 1) << bits), size, bits) for tag, size, bits in SINGLES]
        frames += [((tag << 8 | mask) << bits, size, bits) for tag, size, bits in MULTIPLES]
        fitting = [(head | gap).to_bytes(size) for head, size, bits in frames if gap < 1 << bits]
        return self.put(self.chance.choice(fitting) if self.chance else fitting[0])

    def repeat(self, count: int) -> "Frames":
        while count > 0:
            taken = min(count, 1023)
            if self.chance and self.chance.random() < 0.3:
                taken = self.chance.randint(1, taken)
            self.put(bytes([0xE0 | taken]) if taken < 16 else (0b110110 << 10 | taken).to_bytes(2))
            count -= taken
        return self

    def address(self, mask: int, pc: int, count: int = 1) -> "Frames":
        return self.put((0b110001 << 26 | mask << 18 | pc).to_bytes(4)).repeat(count - 1)

    def play(self, holds: Iterable[Hold], stop: bool = True) -> "Frames":
        """A Stop takes the idle cycles at the end, and one more."""
        steps: list[tuple[int, int, int]] = []
        gap = 0
        for mask, cycles in holds:
            if mask == 0 or cycles == 0:
                gap += cycles
                continue
            steps += [(mask, gap, 1), (mask, 0, cycles - 1)] if cycles > 1 else [(mask, gap, 1)]
            gap = 0
        for (mask, before), alike in itertools.groupby(steps, lambda step: step[:2]):
            count = sum(step[2] for step in alike)
            if before >= SYNC_CYCLES:
                for _ in range(count):
                    self.event(mask, before)
            else:
                self.event(mask, before).repeat(count - 1)
        return self.stop(gap) if stop else self


def holds_of_masks(masks: Iterable[int]) -> list[Hold]:
    """From a mask for each cycle."""
    return [(mask, len(list(alike))) for mask, alike in itertools.groupby(masks)]


def holds_of_spans(spans: Mapping[int, Iterable[tuple[int, int]]], end: int) -> list[Hold]:
    """From the spans of each slot, which may touch but not overlap. The holds cover the cycles from 1 to `end`."""
    flips: dict[int, int] = defaultdict(int, {1: 0, end: 0})
    for slot, of_slot in spans.items():
        for cycle in itertools.chain.from_iterable(of_slot):
            flips[min(max(cycle, 1), end)] ^= 1 << slot
    holds, mask = [], 0
    for cycle, following in itertools.pairwise(sorted(flips)):
        mask ^= flips[cycle]
        holds.append((mask, following - cycle))
    return holds


@dataclass
class Activity:
    """Spans by the names of their events. Cycle 0 is that of the Start."""

    now: int = 1
    spans: dict[str | int, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))

    def hold(self, cycles: int, *events: str) -> "Activity":
        for event in events:
            self.add(event, self.now, self.now + cycles)
        self.now += cycles
        return self

    def add(self, event: str, begin: int, end: int) -> "Activity":
        self.spans[event].append((begin, end))
        return self

    def frames(self, unit: Unit, timer: int = 0, stop: bool = True) -> Frames:
        """What the unit records of it."""
        by_slot = {slot: self.spans.get(event, []) for slot, event in enumerate(unit.events)}
        return Frames().start(timer).play(holds_of_spans(by_slot, self.now), stop).flush()


def packets(unit: Unit, frames: Frames, shift: int = 0) -> list[list[int]]:
    """A last packet that is not full stays in the unit."""
    whole = frames.data[: len(frames.data) - len(frames.data) % PAYLOAD_BYTES]
    header = unit.header(shift)
    return [[header, *payload] for payload in struct.iter_unpack(">7I", whole)]


def interleave(sent: Iterable[tuple[Unit, Frames]], shift: int = 0, chance: random.Random | None = None) -> list[int]:
    """The words of a buffer. Each unit's packets are spread evenly over it, or at random."""
    placed: list[tuple[float, list[int]]] = []
    for unit, frames in sent:
        own = packets(unit, frames, shift)
        places = sorted(chance.random() if chance else index / len(own) for index in range(len(own)))
        placed += zip(places, own, strict=True)
    placed.sort(key=lambda entry: entry[0])
    return [word for _, packet in placed for word in packet]


def to_text(words: Iterable[int], synthetic: bool = False) -> str:
    """As mlir-aie's hosts write trace.txt and insts.txt."""
    comment = "# synthetic: made up by Tickscope's trace writer, not measured\n" if synthetic else ""
    return comment + "".join(f"{word:08x}\n" for word in words)


def to_xdp_text(words: Iterable[int]) -> str:
    return "".join(f"0x{word:x}\n" for word in words)


def to_binary(words: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(words)}I", *words)
