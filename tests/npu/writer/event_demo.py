"""A synthetic event trace of a 4x4 array, whose four columns are each bound by something else.

Run it as `python -m npu.writer.event_demo -o DIR`."""

import argparse
import random
from dataclasses import dataclass, replace
from pathlib import Path

from .event_designs import source_mlir
from .events import Activity, Frames, Port, Unit, interleave, to_text

CORE_EVENTS = ["INSTR_EVENT_0", "INSTR_EVENT_1", "INSTR_VECTOR", "MEMORY_STALL", "LOCK_STALL"]
INPUTS, OUTPUT = ("PORT_RUNNING_0", "PORT_RUNNING_1"), "PORT_RUNNING_2"
PORTS = (Port(0, True), Port(1, True), Port(0, False))
CORE = Unit("core", events=[*CORE_EVENTS, *INPUTS, OUTPUT], ports=PORTS)
MEMORY = Unit("mem", events=["DMA_S2MM_0_FINISHED_BD", "DMA_MM2S_0_FINISHED_BD", "CONFLICT_DM_BANK_1"])
MEMORY_TILE = Unit("memtile", row=1, events=[*INPUTS, OUTPUT], ports=(Port(0, False), Port(1, False), Port(0, True)))
INTERFACE = Unit("shim", row=0, events=["DMA_MM2S_0_START_TASK", "DMA_MM2S_0_FINISHED_TASK", "PORT_RUNNING_0"])
INTERFACE = replace(INTERFACE, ports=[Port(0, False)])

CALLS, BUFFERS = 24, 2
# A lock is free this long after an input's last word, and this long before an output's.
INPUT_DELAY, OUTPUT_LEAD = 8, 20
HOP_CYCLES = 2


@dataclass(frozen=True)
class Column:
    """The cycles that a core's transfers take for one call, and the memory stalls in each pass of its loop."""

    input: int
    output: int
    conflicts: int = 0


COLUMNS = [Column(512, 256), Column(2048, 256), Column(512, 1792), Column(512, 256, conflicts=40)]


def run_kernel(tile: Activity, column: Column, passes: int, chance: random.Random) -> None:
    tile.hold(1, "INSTR_EVENT_0").hold(14)
    for _ in range(passes):
        tile.hold(9).hold(30, "INSTR_VECTOR")
        stalls = column.conflicts + chance.randrange(3)
        tile.hold(stalls, "MEMORY_STALL", "CONFLICT_DM_BANK_1").hold(18, "INSTR_VECTOR").hold(4)
    tile.hold(8).hold(1, "INSTR_EVENT_1").hold(6)


def run_tile(column: Column, passes: int, chance: random.Random, calls: int = CALLS) -> Activity:
    """A core between double buffers. A transfer starts when its channel and its buffer are both free."""
    tile = Activity()
    input_end, output_end = 600 + chance.randrange(40), 0
    call_ends, outputs_read = [0] * BUFFERS, [0] * BUFFERS
    for _ in range(calls):
        input_begin = max(input_end + 4, call_ends[-BUFFERS])
        input_end = input_begin + column.input + chance.randrange(8)
        tile.add(INPUTS[0], input_begin, input_end).add(INPUTS[1], input_begin, input_begin + column.input // 4)
        tile.add("DMA_S2MM_0_FINISHED_BD", input_end + 2, input_end + 3)
        ready = max(input_end + INPUT_DELAY, outputs_read[-BUFFERS])
        tile.hold(max(ready - tile.now, 2), "LOCK_STALL").hold(5)
        run_kernel(tile, column, passes, chance)
        call_ends.append(tile.now)
        output_begin = max(output_end + 4, tile.now + OUTPUT_LEAD)
        output_end = output_begin + column.output
        outputs_read.append(output_end - OUTPUT_LEAD)
        tile.add(OUTPUT, output_begin, output_end).add("DMA_MM2S_0_FINISHED_BD", output_end - 21, output_end - 20)
    return tile.hold(output_end + 200 - tile.now, "LOCK_STALL")


def feeder(tile: Activity, lead: int) -> Activity:
    """The ports of a tile that lies `lead` cycles nearer to the host than the core."""
    ahead = Activity(now=tile.now)
    for port in (*INPUTS, OUTPUT):
        shift = lead if port == OUTPUT else -lead
        ahead.spans[port] = [(begin + shift, end + shift) for begin, end in tile.spans[port]]
    first, last = ahead.spans[INPUTS[0]][0][0], ahead.spans[INPUTS[0]][-1][1]
    return ahead.add("DMA_MM2S_0_START_TASK", first - 90, first - 89).add("DMA_MM2S_0_FINISHED_TASK", last, last + 1)


def write_event_demo(folder: Path, passes: int = 16) -> Path:
    """Fewer `passes` of the kernel's loop make a faster build. Returns the path of the trace."""
    chance = random.Random(1)
    recorded: list[tuple[Unit, Activity]] = []
    for number, column in enumerate(COLUMNS):
        tiles = [run_tile(column, passes, chance) for _ in range(4)]
        recorded += [(replace(CORE, column=number, row=2 + row), tile) for row, tile in enumerate(tiles)]
        recorded.append((replace(MEMORY_TILE, column=number), feeder(tiles[0], 6)))
        if column.conflicts:
            recorded += [(replace(MEMORY, column=number, row=2 + row), tile) for row, tile in enumerate(tiles)]
        if number == 0:
            recorded.append((INTERFACE, feeder(tiles[0], 300)))
    end = max(activity.now for _, activity in recorded)
    for _, activity in recorded:
        activity.hold(end - activity.now, "LOCK_STALL")
    sent: list[tuple[Unit, Frames]] = [
        (unit, activity.frames(unit, timer=321_000 + HOP_CYCLES * (unit.row > 1))) for unit, activity in recorded
    ]
    words = interleave(sent)
    buffer_words = 1 << len(words).bit_length()
    words += [0] * (buffer_words - len(words))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "aie.mlir").write_text(source_mlir([unit for unit, _ in recorded], "npu2_4col", 4 * buffer_words))
    (folder / "trace.txt").write_text(to_text(words, synthetic=True))
    return folder / "trace.txt"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        prog="python -m npu.writer.event_demo", description="Writes a synthetic event trace."
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    write_event_demo(parser.parse_args().output)
