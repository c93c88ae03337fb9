from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from npu.writer import event_designs
from npu.writer.event_demo import CORE, INTERFACE, MEMORY, MEMORY_TILE
from npu.writer.events import EVENT_PC, Frames, interleave, to_binary, to_text

from .. import join

UNITS = [replace(CORE, mode=EVENT_PC), MEMORY, MEMORY_TILE, INTERFACE]


def set_up(folder: Path) -> None:
    addresses = Frames().start(0, EVENT_PC).address(1, 0).address(2, 0x120).address(4, 0x3FFF).stop()
    sent = [(UNITS[0], addresses), *((unit, Frames().start().event(1).stop()) for unit in UNITS[1:])]
    (folder / "trace.bin").write_bytes(to_binary(interleave(sent)))


def seeds() -> Iterator[bytes]:
    for form in ("attributes", "operands", "absolute"):
        yield event_designs.lowered_mlir(UNITS[:1], "npu1", form, 8192).encode()
    yield event_designs.source_mlir(UNITS, buffer_bytes=128).encode()
    yield event_designs.config_mlir(UNITS[2:], "xcvc1902").encode()
    for layout in ("early", "compact", "wide"):
        words = event_designs.instructions(UNITS, layout)
        yield to_binary(words)
        yield join(to_text(words), "", "", to_binary(event_designs.instructions(UNITS[1:], layout)))
    squeezed = "".join(event_designs.xdp_json(UNITS, empty_strings=False).split())
    yield join(squeezed, "", event_designs.xdp_timestamps(5, 1250))
    yield join("", event_designs.core_elf({"main": (0, 32), "_Z6matmulPsi": (0x100, 0)}))
