"""Random programs run by random waves, with the records that they must decode to. It needs no assembler."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .capture import default_load_address
from .layouts import GFX9_OPS, LAYOUTS, RDNA_OPS
from .registers import Queue
from .stream import Stream, Token

_ENTRY, _INSTRUCTION_BYTES = 0x1000, 4
# By category: an instruction, and its op on gfx9 and on RDNA, where a plain VALU and an IMMED have tokens of their own.
_INSTRUCTIONS = {
    "VALU": ("v_add_f32_e32 v0, v0, v1", "valu", ""),
    "SALU": ("s_mov_b32 s0, 0", "salu", "salu"),
    "SMEM": ("s_load_dword s0, s[2:3], 0x0", "smem", "smem"),
    "VMEM": ("buffer_load_dword v0, off, s[0:3], 0", "vmem", "buffer"),
    "LDS": ("ds_read_b32 v0, v1", "lds", "lds"),
    "IMMED": ("s_waitcnt vmcnt(0)", "", ""),
    "NEXT": ("s_cbranch_scc0", "next", "next"),
    "JUMP": ("", "jump", "jump"),
}
_MIX = ["VALU"] * 6 + ["SALU", "SALU", "SMEM", "VMEM", "LDS", "IMMED", "NEXT"]
# The cycles that decide how far a gfx9 INST token trails its issue.
_GFX9_BIAS = {"VALU": 2, "SALU": 5, "SMEM": 5, "VMEM": 0, "LDS": 1, "NEXT": 1, "JUMP": 1}
_GFX9_FIRST_PHASE = 15
_STALL, _ISSUE, _IMMEDIATE = 1, 2, 3
# The order of the tokens of one cycle.
_START, _INST, _STATUS, _END = range(4)
_GFX9_PLACES = [(simd, slot) for simd in range(4) for slot in range(10)]
_RDNA_PLACES = [(0, slot) for slot in range(16)]

_Path = Iterator[tuple[str, int]]  # categories and addresses


class Record(NamedTuple):
    simd: int
    slot: int
    time: int
    duration: int
    stall: int
    category: str
    address: int


class _Event(NamedTuple):
    time: int
    rank: int
    name: str
    fields: dict[str, int]
    completes: Record | None = None


@dataclass
class RandomRun:
    listing: str  # as a stats CSV
    content: bytes
    records: list[tuple[int, Record]]  # each with a size of the file from which on it holds all the record's tokens


def random_run(chip: str, seed: int, waves: int = 6, length: int = 200, noise: float = 0) -> RandomRun:
    """Each wave runs `length` instructions. With `noise`, that share of the tokens is lost, doubled, moved or joined by
    any other token, and `records` no longer holds."""
    chance, stream = random.Random(seed), Stream(chip)
    program = chance.choices(_MIX, k=chance.randint(5, 60))
    targets = {index: chance.randrange(len(program)) for index, kind in enumerate(program) if kind == "NEXT"}
    targets[len(program)] = 0
    program.append("NEXT")
    queue = Queue(stream)
    queue.signature()
    queue.load(1, default_load_address(1), 0x4000)
    queue.dispatch(default_load_address(1) + _ENTRY)

    places = _GFX9_PLACES if stream.is_gfx9 else _RDNA_PLACES
    free_from = dict.fromkeys(chance.sample(places, min(waves, len(places))), 100)
    events: list[_Event] = []
    for _ in range(waves):
        place = min(free_from, key=free_from.__getitem__)
        time_wave = _time_gfx9_wave if stream.is_gfx9 else _time_rdna_wave
        path = _walk(program, targets, length, chance)
        events += time_wave(*place, free_from[place] + 4 * chance.randrange(50), path, chance)
        free_from[place] = events[-1].time + 8
    if noise:
        events = list(_disturb(events, stream, noise, chance))
    content, records = _encode(events, stream, chance)
    return RandomRun(_listing(program, targets), content, records)


def _address(index: int) -> int:
    return _ENTRY + index * _INSTRUCTION_BYTES


def _listing(program: list[str], targets: dict[int, int]) -> str:
    texts = [_INSTRUCTIONS[kind][0] for kind in program] + ["s_endpgm"]
    for index, target in targets.items():
        texts[index] += f" {(target - index - 1) % 0x10000}"
    rows = [f'1,{_address(index)},"{text}"' for index, text in enumerate(texts)]
    return "\n".join(["CodeObj,Vaddr,Instruction", f'1,{_ENTRY},"; synthetic_kernel"', *rows, ""])


def _walk(program: list[str], targets: dict[int, int], length: int, chance: random.Random) -> _Path:
    index = 0
    for _ in range(length):
        jumps = index in targets and (index == len(program) - 1 or chance.random() < 0.4)
        yield "JUMP" if jumps else program[index], _address(index)
        index = targets[index] if jumps else index + 1


def _pause(chance: random.Random) -> int:
    return chance.choice([0, 0, 0, 1, 1, 2, 5, 40]) if chance.random() < 0.999 else 3000


def _time_gfx9_wave(simd: int, slot: int, now: int, path: _Path, chance: random.Random) -> Iterator[_Event]:
    place = {"simd": simd, "slot": slot}

    def status(time: int, value: int, completes: Record | None = None) -> _Event:
        return _Event(time, _STATUS, "issue", {"simd": simd, "status": value << 2 * slot}, completes)

    yield _Event(now, _START, "wave_start", place)
    now += 4
    identified = last_end = 0
    for category, address in path:
        start = now + 4 * _pause(chance)
        if category == "IMMED":
            time = max(start, identified)
            start, now = last_end or time, time + 4
            yield status(time, _IMMEDIATE, Record(simd, slot, start, now - start, now - start, category, address))
        else:
            delay = ((_GFX9_FIRST_PHASE + simd) % 4 + _GFX9_BIAS[category]) // 4 * 4
            # INST tokens come in the order of the issues.
            start = max(start, identified - delay)
            issued = start + 4 * _pause(chance) * chance.randrange(2)
            now = issued + 4 + 4 * (chance.random() < 0.2)
            identified = now - 4 + delay
            if issued > start:
                yield status(start, _STALL)
            yield status(issued, _ISSUE)
            record = Record(simd, slot, start, now - start, issued - start, category, address)
            op = GFX9_OPS[_INSTRUCTIONS[category][1]]
            yield _Event(identified, _INST if identified > issued else _END, "inst", place | {"op": op}, record)
        last_end = now
    yield _Event(max(now, identified) + 4, _END, "wave_end", place)


def _time_rdna_wave(simd: int, slot: int, now: int, path: _Path, chance: random.Random) -> Iterator[_Event]:
    yield _Event(now, _START, "wave_start", {"slot": slot})
    now += 1
    last_end = 0
    for category, address in path:
        start = issued = now + _pause(chance)
        if category == "IMMED":
            start = last_end or issued
        elif chance.random() < 0.3:
            issued += 2 + _pause(chance)
            yield _Event(start, _STATUS, "ready", {"mask": 1 << slot})
        now = last_end = issued + 1
        record = Record(simd, slot, start, now - start, issued - start, category, address)
        if category == "IMMED" and chance.randrange(2):
            yield _Event(issued, _INST, "immed_mask", {"mask": 1 << slot}, record)
        elif op := _INSTRUCTIONS[category][2]:
            yield _Event(issued, _INST, "inst", {"slot": slot, "op": RDNA_OPS[op]}, record)
        else:
            yield _Event(issued, _INST, category.lower(), {"slot": slot}, record)
    # With no time left, the end makes no record for s_endpgm.
    yield _Event(now, _END, "wave_end", {"slot": slot})


def _disturb(events: list[_Event], stream: Stream, noise: float, chance: random.Random) -> Iterator[_Event]:
    layouts = [layout for name, layout in LAYOUTS[stream.version].items() if name not in ("header", "stamp")]
    for event in events:
        fate = chance.randrange(5) if chance.random() < noise else None
        if fate in (0, 1):
            yield event._replace(time=max(event.time + stream.tick * chance.randint(-6, 6), 100))
        elif fate == 2:
            layout = stream.layout("inst") if chance.randrange(2) else chance.choice(layouts)
            fields = {name: chance.getrandbits(width) for name, (_, width) in layout.fields.items() if name != "delta"}
            fields |= {name: value for name, value in event.fields.items() if name in fields and name != "op"}
            fields |= {"slot": fields["slot"] % 10} if "slot" in fields else {}
            if layout.name not in ("time", "time_short", "valu") or stream.is_gfx9:
                yield _Event(event.time, event.rank, layout.name, fields)
        elif fate == 3 and event.name == "inst":
            yield event._replace(fields=event.fields | {"op": (GFX9_OPS if stream.is_gfx9 else RDNA_OPS)["message"]})
        if fate not in (0, 3, 4):
            yield event


def _join_statuses(events: list[_Event]) -> Iterator[tuple[_Event, list[Record]]]:
    """One gfx9 ISSUE token speaks for all slots of a SIMD."""
    held, records = None, []
    for event in events:
        if held and held.name == event.name == "issue" and held.time == event.time:
            status = event.fields["status"]
            if held.fields["simd"] == event.fields["simd"] and not held.fields["status"] & (status | status >> 1):
                held = held._replace(fields=held.fields | {"status": held.fields["status"] | status})
                records += [event.completes] if event.completes else []
                continue
        if held:
            yield held, records
        held, records = event, [event.completes] if event.completes else []
    if held:
        yield held, records


def _encode(events: list[_Event], stream: Stream, chance: random.Random) -> tuple[bytes, list[tuple[int, Record]]]:
    if stream.version <= 3:
        # There a READY token stands a cycle after what it tells.
        events = [event._replace(time=event.time + (event.name == "ready")) for event in events]
    events.sort(key=lambda event: (event.time, event.rank, event.fields.get("simd", 0) * (event.name == "issue")))
    padding = Token(0, 16 if stream.is_gfx9 else stream.layout("nop").bits, 0, 0, 0)
    completed = []
    for event, records in _join_statuses(events):
        stream.token(event.name, event.time, **event.fields)
        completed += [(stream.size, record) for record in records]
        if chance.random() < 0.25:
            stream.write([(stream.now, padding)])
    return stream.take() + bytes(16), completed
