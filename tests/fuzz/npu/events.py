import random
from collections.abc import Iterator
from dataclasses import replace

from npu.writer.event_demo import COLUMNS, CORE, MEMORY, MEMORY_TILE, run_tile
from npu.writer.event_designs import instructions
from npu.writer.events import EVENT_PC, EXECUTION, Frames, Unit, interleave, to_binary, to_text, to_xdp_text

from .. import join

FUNCTIONS = Unit(row=3, events=["INSTR_CALL", "INSTR_RETURN", "STREAM_STALL", "CASCADE_STALL", "LOCK_STALL"])
DESIGN = to_binary(instructions([CORE, FUNCTIONS, MEMORY, MEMORY_TILE], "compact"))


def random_frames(chance: random.Random) -> Frames:
    frames = Frames(chance)
    for run in range(2):
        for overrun in (False, True):
            holds = [(chance.choice([0, 1, 2, 16, 255]), chance.choice([1, 1, 20, 2000])) for _ in range(6)]
            holds.insert(3, (0, 300_000))
            frames.start(900 * run + 70, overrun=overrun).play(holds, stop=overrun)
    return frames


def seeds() -> Iterator[bytes]:
    chance = random.Random(1)
    for column in COLUMNS:
        tile = run_tile(column, 1, chance, calls=5)
        yield join(to_binary(interleave([(unit, tile.frames(unit)) for unit in (CORE, MEMORY)])), DESIGN)
    words = interleave([(unit, random_frames(chance)) for unit in (CORE, FUNCTIONS, MEMORY_TILE)])
    for first in (0, 8):
        yield join(to_binary(words[first:]), DESIGN)
    for text in (to_text([*words, 0], synthetic=True), to_xdp_text(words)):
        yield join(text, DESIGN)
    addresses = Frames().start(5, EVENT_PC).address(3, 0x330, 2000).start(9, EVENT_PC, True).address(4, 16).stop()
    executing = Frames().start(0, EXECUTION).flush()
    yield to_binary(interleave([(CORE, addresses), (replace(CORE, row=4), executing)]))
