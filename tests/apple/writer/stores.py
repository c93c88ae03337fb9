"""The files under corespace/runN/core: a store for each table, and the values that rows refer to."""

import plistlib
import struct
from collections.abc import Iterable, Sequence
from typing import Any
from xml.sax.saxutils import quoteattr

from .images import Place
from .keyed import Members, keyed_archive, unnamed
from .tables import TYPES, Column, Process, Stack, Table, address_of, process_of

NONE = 2**64 - 1
FIRST_ROW, BLOCK_BYTES, FRAGMENT_FRAMES = 4096, 1 << 20, 8
DEVICE_ID = "0DE71CE0-0000-4000-8000-5EC2E7000001"
# What the kernel puts after a sampled stack. It is no frame.
LINK_REGISTER = 0x1111_2220
TIME, DURATION, CATEGORY = "XRTraceRelativeTimestampFieldID", "XRDurationFieldID", "XRCategory1FieldID"
SECOND_CATEGORY = "XRCategory2FieldID"
# By whether they are those of Xcode 12 and later, and whether they have a duration.
TOPOLOGIES = {
    (False, False): ("XRT50_C22_TypeID", 4, {TIME: 50, CATEGORY: 22}),
    (False, True): ("XRTD50_CC22_R_TypeID", 5, {TIME: 50, DURATION: 50, CATEGORY: 22, SECOND_CATEGORY: 22}),
    (True, False): ("XRT64_CC32_R_TypeID", 7, {TIME: 64, CATEGORY: 32, SECOND_CATEGORY: 32}),
    (True, True): ("XRTD64_CC32_R_TypeID", 6, {TIME: 64, DURATION: 64, CATEGORY: 32, SECOND_CATEGORY: 32}),
}


class Uniquer:
    def __init__(self) -> None:
        self.lists: dict[tuple[int, ...], int] = {}

    def add(self, words: Iterable[int]) -> int:
        return self.lists.setdefault(tuple(words), len(self.lists))

    def files(self, folder: str, block_bytes: int) -> dict[str, bytes]:
        header = struct.pack("<I24xI8x", 0x01234567, block_bytes)
        index, data = bytearray(header), bytearray(header)
        for words in self.lists:
            block, offset = divmod(len(data), block_bytes)
            index += struct.pack("<II", offset, block)
            data += struct.pack(f"<I{len(words)}Q", len(words), *words)
        return {f"{folder}/integeruniquer.index": bytes(index), f"{folder}/integeruniquer.data": bytes(data)}


class Values:
    """Turns the values of one run into the numbers that its rows hold."""

    def __init__(self, xcode: int) -> None:
        self.xcode = xcode
        self.strings: dict[str, int] = {}
        self.lists, self.messages = Uniquer(), Uniquer()
        self.type_names = list(TYPES)

    def text(self, text: str) -> int:
        return self.strings.setdefault(text, len(self.strings))

    def process(self, process: Process | None) -> int:
        return self.lists.add([process.pid, self.text(DEVICE_ID)]) if process else NONE

    def backtrace(self, stack: Stack, process: Process | None) -> int:
        addresses = list(map(address_of, stack))
        owner = self.process(process) << 32 if process and self.xcode > 10 else 0
        starts = range(0, len(addresses), FRAGMENT_FRAMES)
        return self.lists.add([owner | self.lists.add(addresses[at : at + FRAGMENT_FRAMES]) for at in starts])

    def callstack(self, stack: Stack, process: Process | None) -> int:
        pc, *returns = map(address_of, stack)
        return self.lists.add([self.lists.add([*returns, 0]), pc, self.process(process), LINK_REGISTER])

    def message(self, message: str | Sequence[tuple[str, Any]], process: Process | None) -> int:
        """It is a text, or pieces that each have the name of a type and a value."""
        words = []
        for type_name, value in [("PrototypeString", message)] if isinstance(message, str) else message:
            words += [self.type_names.index(type_name), self.stored(TYPES[type_name].form, value, process)]
        return self.messages.add(words)

    def location(self, place: Place) -> int:
        return self.lists.add(struct.unpack("<QQ", place.image.uuid.bytes)) << 32 | place.address - place.image.start

    def stored(self, form: str, value: Any, process: Process | None) -> int:
        if value is None:
            return NONE
        match form:
            case "fixed point":
                return round(float(value) * 10**9) + 2**63 - 1
            case "text":
                return self.text(value)
            case "thread name":
                return self.text(value) << 32
            case "message":
                return self.message(value, process)
            case "thread":
                return self.lists.add([value.tid, self.process(value.process)])
            case "process":
                return self.process(value)
            case "backtrace":
                return self.backtrace(value, process)
            case "tagged backtrace":
                return self.lists.add([self.backtrace(value, process), 0])
            case "callstack":
                return self.callstack(value, process)
            case "symbol":
                return self.lists.add([self.process(process), address_of(value)])
            case "location":
                return self.location(value)
        return int(value)

    def files(self, block_bytes: int = BLOCK_BYTES) -> dict[str, bytes]:
        return {
            "strings": plistlib.dumps(list(self.strings), fmt=plistlib.FMT_BINARY),
            "EngineeringTypes.etypes": keyed_archive({"root": [f"XR{name}TypeID" for name in self.type_names]}),
            **self.lists.files("arrayUniquer", block_bytes),
            **self.messages.files("typedArrayUniquer", block_bytes),
        }


class Store:
    """The layout of a table's rows."""

    def __init__(self, table: Table, xcode: int) -> None:
        self.table = table
        self.parts = {0: TIME}
        for index, column in enumerate(table.columns):
            if column == Column("duration", "Duration"):
                self.parts[index] = DURATION
            elif column == Column("thread", "Thread"):
                self.parts[index] = CATEGORY
        self.topology, self.topology_type, part_bits = TOPOLOGIES[xcode > 11, DURATION in self.parts.values()]
        column_of_part = {part: index for index, part in self.parts.items()}
        self.others = [index for index in range(len(table.columns)) if index not in self.parts]
        self.fields = [(column_of_part.get(part), bits) for part, bits in part_bits.items()]
        self.fields += [(index, table.columns[index].type.bits) for index in self.others]
        self.row_bytes = sum(bits for _, bits in self.fields) // 8

    def schema(self) -> bytes:
        lines = [f'<schema name={quoteattr(self.table.name)} topology="{self.topology}">']
        for index, (name, type_name) in enumerate(self.table.columns):
            part = f' topologyField="{self.parts[index]}"' if index in self.parts else ""
            lines.append(f'<column mnemonic={quoteattr(name)} engineeringType="XR{type_name}TypeID"{part}/>')
        return "\n".join([*lines, "</schema>"]).encode()

    def descriptor(self, row_count: int) -> bytes:
        columns = [self.table.columns[index] for index in self.others]
        types = [("topology", self.topology_type), *((column.name, column.type.bits // 32) for column in columns)]
        fields = [unnamed(Members(_name=name, _type=kind)) for name, kind in types]
        return keyed_archive({"root": unnamed(Members(_props={"next_event_id": row_count}, _fields=fields))})

    def header(self) -> bytes:
        fields = struct.pack("<6I", 0x12340A0A, 3, 40, FIRST_ROW, self.row_bytes, 64 * self.row_bytes)
        return fields.ljust(FIRST_ROW, b"\0")

    def pack(self, row: Sequence[Any], values: Values) -> bytes:
        process = process_of(row)
        packed, shift = 0, 0
        for index, bits in self.fields:
            stored = NONE if index is None else values.stored(self.table.columns[index].type.form, row[index], process)
            packed |= stored % (1 << bits) << shift
            shift += bits
        return packed.to_bytes(self.row_bytes, "little")

    def files(self, values: Values) -> dict[str, bytes]:
        rows = b"".join(self.pack(row, values) for row in self.table.rows)
        unused = bytes(-len(self.table.rows) % 64 * self.row_bytes)
        files = {"schema.xml": self.schema(), "bulkstore": self.header() + rows + unused}
        if values.xcode > 8:
            files["bulkstore_descriptor"] = self.descriptor(len(self.table.rows))
        return files
