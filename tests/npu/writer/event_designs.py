"""The files that say what the slots of an event trace watch, and a core's ELF."""

import json
import re
import struct
from collections.abc import Iterator, Mapping, Sequence

from .events import Port, Unit

TRACE_CONTROL0 = {"core": 0x340D0, "shim": 0x340D0, "mem": 0x140D0, "memtile": 0x940D0}
PORT_SELECTION = {"core": 0x3FF00, "shim": 0x3FF00, "memtile": 0xB0F00}
# An interface tile's DMA has no ports of its own: it is reached through those to the south.
FIRST_DMA_PORT = {"core": 1, "memtile": 0, "shim": 2}
MODE_NAMES = ("Event-Time", "Event-PC", "Execution")
FIRST_MEMORY_BROADCAST = 107


def numbered(first: int, names: Sequence[str], step: int = 1) -> dict[str, int]:
    return {name: first + step * index for index, name in enumerate(names)}


def port_events(first_running: int) -> dict[str, int]:
    running = numbered(first_running, [f"PORT_RUNNING_{port}" for port in range(8)], 4)
    return running | numbered(first_running + 1, [f"PORT_STALLED_{port}" for port in range(8)], 4)


def dma_events(first: int, select: str = "") -> dict[str, int]:
    states = [(state, state) for state in ("START_TASK", "FINISHED_BD", "FINISHED_TASK", "STALLED_LOCK")]
    states.append(("STREAM_STARVATION", "STREAM_BACKPRESSURE"))
    names = [
        f"DMA_{way}_{select}{channel}_{state}"
        for pair in states
        for way, state in zip(("S2MM", "MM2S"), pair, strict=True)
        for channel in range(2)
    ]
    return numbered(first, names)


BANKS = [f"CONFLICT_DM_BANK_{bank}" for bank in range(8)]
# Of AIE2 and AIE2P. Other events are given by number.
NUMBERS = {
    "core": numbered(23, ["MEMORY_STALL", "STREAM_STALL", "CASCADE_STALL", "LOCK_STALL"])
    | numbered(33, ["INSTR_EVENT_0", "INSTR_EVENT_1", "INSTR_CALL", "INSTR_RETURN", "INSTR_VECTOR", "INSTR_LOAD"])
    | port_events(75),
    "mem": dma_events(19) | numbered(77, BANKS),
    "memtile": dma_events(21, "SEL") | port_events(80) | numbered(112, BANKS),
    "shim": dma_events(14) | port_events(78),
}


def event_numbers(unit: Unit) -> list[int]:
    known = NUMBERS[unit.module] | {"NONE": 0}
    numbers = [known[event] if isinstance(event, str) else event for event in unit.events]
    return numbers + [0] * (8 - len(numbers))


def registers(unit: Unit) -> Iterator[tuple[str, int, int]]:
    """The name, offset and value of each register that sets the unit up."""
    base = TRACE_CONTROL0[unit.module]
    yield "Trace_Control0", base, 0x797A0000 | unit.mode
    yield "Trace_Control1", base + 4, unit.type << 12 | 1
    for index, value in enumerate(struct.unpack("<2I", bytes(event_numbers(unit)))):
        yield f"Trace_Event{index}", base + 0x10 + 4 * index, value
    selected = bytes(port.is_master << 5 | FIRST_DMA_PORT[unit.module] + port.channel for port in unit.ports)
    for index in range((len(selected) + 3) // 4):
        value = int.from_bytes(selected[4 * index : 4 * index + 4], "little")
        yield f"Stream_Switch_Event_Port_Selection_{index}", PORT_SELECTION[unit.module] + 4 * index, value


def address_of(unit: Unit, offset: int, offset_bits: int = 20) -> int:
    return (unit.column << 5 | unit.row) << offset_bits | offset


def module(device: str, lines: Sequence[str]) -> str:
    body = "".join(f"    {line}\n" for line in lines)
    return f"// A synthetic design.\nmodule {{\n  aie.device({device}) {{\n{body}  }}\n}}\n"


def lowered_mlir(units: Sequence[Unit], device: str = "npu2", form: str = "attributes", buffer_bytes: int = 0) -> str:
    """`form` is attributes, operands or absolute."""
    lines = []
    for unit in units:
        place = f"column = {unit.column} : i32, row = {unit.row} : i32"
        for _, offset, value in registers(unit):
            if form == "attributes":
                lines.append(f"aiex.npu.write32 {{address = {offset} : ui32, {place}, value = {value} : ui32}}")
            elif form == "absolute":
                address = address_of(unit, offset, 18 if device.startswith("xcvc") else 20)
                lines.append(f"aiex.npu.write32 {{address = {address} : ui32, value = {value} : ui32}}")
            else:
                signed = value - (value >> 31 << 32)
                names = f"%c{offset}_i32_{len(lines)}", f"%c{signed}_i32_{len(lines) + 1}"
                lines += [f"{names[0]} = arith.constant {offset} : i32", f"{names[1]} = arith.constant {signed} : i32"]
                lines.append(f"aiex.npu.write32({names[0]}, {names[1]}) {{{place}}} : i32, i32")
    if buffer_bytes:
        length = f"buffer_length = {buffer_bytes // 4} : i32"
        lines.append(f"aiex.npu.writebd {{bd_id = 15 : i32, {length}, column = 0 : i32, enable_packet = 1 : i32}}")
    return module(device, ["aie.runtime_sequence(%in: memref<64xi32>) {", *(f"  {line}" for line in lines), "}"])


def tile_lines(units: Sequence[Unit]) -> list[str]:
    tiles = sorted({(unit.column, unit.row) for unit in units})
    return [f"%tile_{column}_{row} = aie.tile({column}, {row})" for column, row in tiles]


def type_name(unit: Unit) -> str:
    return "shimtile" if unit.module == "shim" else unit.module


def source_mlir(units: Sequence[Unit], device: str = "npu2", buffer_bytes: int = 0) -> str:
    lines = tile_lines(units)
    for index, unit in enumerate(units):
        lines.append(f"aie.trace @trace{index}(%tile_{unit.column}_{unit.row}) {{")
        if unit.module == "core":
            lines.append(f'  aie.trace.mode "{MODE_NAMES[unit.mode]}"')
        lines.append(f"  aie.trace.packet id={index + 1} type={type_name(unit)}")
        lines += [f'  aie.trace.event<"{event}">' for event in unit.events]
        for number, port in enumerate(unit.ports):
            way = "S2MM" if port.is_master else "MM2S"
            lines.append(f"  aie.trace.port<{number}> port=DMA channel={port.channel} direction={way}")
        lines += ["  aie.trace.start broadcast=15", "  aie.trace.stop broadcast=14", "}"]
    lines.append("aie.runtime_sequence(%in: memref<64xi32>) {")
    if buffer_bytes:
        lines.append(f"  aie.trace.host_config {{buffer_size = {buffer_bytes} : i32}}")
    lines += [f"  aie.trace.start_config @trace{index}" for index in range(len(units))]
    return module(device, [*lines, "}"])


def config_mlir(units: Sequence[Unit], device: str = "npu2") -> str:
    """The form between source and lowered."""
    lines = tile_lines(units)
    for index, unit in enumerate(units):
        tile = f"%tile_{unit.column}_{unit.row}"
        lines.append(f"aie.trace.config @trace{index}_config({tile}) packet_type = {type_name(unit)} {{")
        for name, _, value in registers(unit):
            lines.append(f'  aie.trace.reg register = "{name}" value = {value} : i32 mask = -1 comment = "set up"')
        lines.append("}")
    return module(device, lines)


def instructions(units: Sequence[Unit], layout: str = "wide", device: int = 4) -> list[int]:
    """`layout` is early, compact or wide. Device 3 is NPU1, and 4 is NPU2."""
    writes = [(unit, offset, value) for unit in units for _, offset, value in registers(unit)]
    if layout == "early":
        body = [3 << 24, 0x10100, 6 << 24, *[0x340E0] * 9]
        for unit, offset, value in writes:
            body += [2 << 24 | unit.column << 16 | unit.row << 8, offset, value]
        return [0x11, *range(1, 17), *body]
    is_wide = layout == "wide"
    operations = [[0x80, 16, 0, 0x10100]]
    for index, (unit, offset, value) in enumerate(writes):
        address = address_of(unit, offset)
        if index % 3 == 0:
            operations.append([0, 0, address, 0, value, 24] if is_wide else [0, address, value])
        elif index % 3 == 1:
            operations.append([1, 0, address, 20, value] if is_wide else [1, address, 16, value])
        else:
            for mask in (0xFFFF0000, 0x0000FFFF):
                half = [value & mask, mask]
                operations.append([3, 0, address, 0, *half, 28] if is_wide else [3, address, *half])
    body = [word for operation in operations for word in operation]
    return [6 << 24 | device << 16 | (0x100 if is_wide else 1), 0x104, len(operations), 4 * len(body) + 16, *body]


def xdp_ports(ports: Sequence[Port]) -> dict[str, object]:
    spare = 8 - len(ports)
    return {
        "traced_port_ids": [port.channel for port in ports] + [-1] * spare,
        "master_str": [port.is_master for port in ports] + [False] * spare,
        "names": [f"port{index}" for index in range(len(ports))] + [""] * spare,
    }


def xdp_compute_tile(core: Unit, memory: Unit) -> dict[str, object]:
    """An event of the core among those of the memory module reaches it by a broadcast."""
    broadcasts, traced = [0] * 16, []
    for slot, event in enumerate(memory.events):
        if isinstance(event, str) and event in NUMBERS["core"]:
            broadcasts[8 + slot] = NUMBERS["core"][event]
            traced.append(FIRST_MEMORY_BROADCAST + 8 + slot)
        else:
            traced.append(event_numbers(Unit("mem", events=[event]))[0])
    return {
        "column": core.column,
        "row": core.row,
        "core_trace_config": {
            "packet_type": core.type,
            "trace_mode": core.mode,
            "traced_events": event_numbers(core),
            "PortTraceConfig": xdp_ports(core.ports or memory.ports),
            "BroadcastTraceConfig": {"internal_events_broadcast": broadcasts},
        },
        "memory_trace_config": {
            "packet_type": memory.type,
            "traced_events": traced + [0] * (8 - len(traced)),
            "BroadcastTraceConfig": {"internal_events_broadcast": [0] * 16},
        },
    }


def xdp_json(units: Sequence[Unit], empty_strings: bool = True) -> str:
    """aie_event_runtime_config.json. XDP itself leaves out each empty string, which makes it invalid JSON."""
    at = {(unit.module, unit.column, unit.row): unit for unit in units}
    tiles = sorted({(unit.column, unit.row) for unit in units if unit.module in ("core", "mem")})
    pairs = [[at.get((part, *tile), Unit(part, *tile)) for part in ("core", "mem")] for tile in tiles]
    config: dict[str, object] = {"TileTraceConfig": [xdp_compute_tile(*pair) for pair in pairs]}
    for key, kind in (("MemTileTraceConfig", "memtile"), ("InterfaceTileTraceConfig", "shim")):
        config[key] = [
            {"column": unit.column, "row": unit.row, "packet_type": unit.type, "traced_events": event_numbers(unit)}
            | {"PortTraceConfig": xdp_ports(unit.ports)}
            for unit in units
            if unit.module == kind
        ]
    config = {key: tiles or [""] for key, tiles in config.items()}
    text = json.dumps({"EventTraceConfigs": [{"datacorrelation": 1, "TraceConfig": config}]}, indent=4)
    text = re.sub(r"\b(true|false)\b", r'"\1"', text)
    return text if empty_strings else text.replace('""', "")


def xdp_timestamps(generation: int, clock_mhz: float) -> bytes:
    """The header of aie_event_timestamps.bin. Generation 1 is AIE1, 2 AIE2, 5 AIE2PS and 8 AIE2P."""
    return struct.pack("<32s32s4Id", b"AMD AIE DATA 01", b"synthetic", generation, 1, 1, 2048, clock_mhz).ljust(
        128, b"\0"
    )


def core_elf(functions: Mapping[str, tuple[int, int]]) -> bytes:
    """A core's program without code. It has a symbol for each name, with that address and size."""
    names, symbols = b"\0", bytes(16)
    for name, (address, size) in functions.items():
        symbols += struct.pack("<3I2BH", len(names), address, size, 0x12, 0, 1)
        names += name.encode() + b"\0"
    titles = b"\0.text\0.symtab\0.strtab\0.shstrtab\0"
    sections = [
        (b".text", 1, b"", 0),
        (b".symtab", 2, symbols, 3),
        (b".strtab", 3, names, 0),
        (b".shstrtab", 3, titles, 0),
    ]
    body, headers = bytearray(52), bytes(40)
    for title, kind, data, link in sections:
        entry_size = 16 if link else 0
        headers += struct.pack("<10I", titles.index(title), kind, 0, 0, len(body), len(data), link, 0, 4, entry_size)
        body += data + bytes(-len(data) % 4)
    machine_aie = 264
    body[:52] = struct.pack("<16s2H5I6H", b"\x7fELF\1\1\1", 2, machine_aie, 1, 0, 0, len(body), 0, 52, 32, 0, 40, 5, 4)
    return bytes(body) + headers
