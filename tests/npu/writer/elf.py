"""Control-code ELFs in each of aiebu's layouts."""

import hashlib
import json
import struct
import subprocess
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum

PAGE = 8192
COMPRESSED = 0x800


class Kind(Enum):
    """OS ABI and ABI version."""

    SINGLE = (0x46, 0x02)
    OLD_SINGLE = (0x40, 0x02)
    FULL = (0x46, 0x03)
    MERGED = (0x40, 0x21)
    AIE4 = (0x4B, 0x21)
    AIE2P = (0x45, 0x02)


@dataclass(frozen=True)
class Step:
    """A SAVE_TIMESTAMPS if it has an id, else a WRITE_32 whose operands are full of that opcode."""

    file: str
    line: int
    id: int | None = None
    name: str | None = None


@dataclass(frozen=True)
class Instance:
    ucs: dict[int, list[Step]]
    name: str = "main"
    kernel: str = "DPU"


def layers(
    file: str, names: Sequence[str | None], first_line: int = 10, first_id: int = 0, work: int = 1
) -> list[Step]:
    """A boundary for each name, each followed by `work` other instructions."""
    steps = []
    for index, name in enumerate(names):
        line = first_line + index * (work + 1)
        steps.append(Step(file, line, first_id + index, name))
        steps += [Step(file, line + 1 + extra) for extra in range(work)]
    return steps


@dataclass
class Section:
    name: str
    data: bytes
    type: int = 1
    flags: int = 0
    link: int = 0
    info: int = 0
    entry_size: int = 0


@dataclass
class Assembly:
    pages: dict[int, list[bytes]] = field(default_factory=dict)
    entries: list[dict[str, object]] = field(default_factory=list)


def assemble(instance: Instance, steps_per_page: int) -> Assembly:
    assembly = Assembly()
    for uc, steps in instance.ucs.items():
        pages = assembly.pages[uc] = []
        for first in range(0, len(steps), steps_per_page):
            body = b""
            for step in steps[first : first + steps_per_page]:
                code = struct.pack("<3I", 5, 0x1C, 0x1C) if step.id is None else struct.pack("<2I", 0x1C, step.id)
                entry: dict[str, object] = {
                    "sno": len(assembly.entries) + 1,
                    "operation": "write_32 0x1c, 0x1c" if step.id is None else f"save_timestamps {step.id}",
                    "opcode_size": len(code),
                    "column": uc,
                    "page_index": len(pages),
                    "page_offset": PAGE * len(pages) + 24 + len(body),
                    "line": step.line,
                    "file": step.file,
                }
                if step.name is not None:
                    entry["annotation"] = {"id": str(step.id), "name": step.name, "description": "synthetic"}
                assembly.entries.append(entry)
                body += code
            job = struct.pack("<4H", 0, len(pages), len(body) + 12, 0) + body + struct.pack("<2I", 7, 0xFF)
            # An eof entry repeats the line of a real instruction, as aiebu's do.
            eof = {"operation": "eof", "page_offset": PAGE * len(pages) + 12 + len(job)}
            assembly.entries.append({k: v for k, v in assembly.entries[-1].items() if k != "annotation"} | eof)
            pages.append(struct.pack("<2H12x", 0xFFFF, len(pages)) + job)
    return assembly


def code_sections(assembly: Assembly, kind: Kind, suffix: str) -> Iterator[Section]:
    for uc, pages in assembly.pages.items():
        if kind.value[1] >= 0x20:
            yield Section(f".ctrltext.{uc}{suffix}", b"".join(page.ljust(PAGE, b"\x1c") for page in pages), flags=6)
            continue
        for number, page in enumerate(pages):
            yield Section(f".ctrltext.{uc}.{number}{suffix}", page, flags=6)
            yield Section(f".ctrldata.{uc}.{number}{suffix}", b"\x1c" * (PAGE - len(page)), flags=3)


def dump_section(assembly: Assembly, name: str, dump: str) -> Section:
    text = json.dumps({"debug": assembly.entries}, separators=(",", ":")).encode()
    if dump == "bare":
        return Section(name, json.dumps(assembly.entries).encode(), flags=3)
    if dump == "plain":
        return Section(name, text, flags=3)
    if dump == "zlib":
        return Section(name, struct.pack("<3I", 1, len(text), 1) + zlib.compress(text), flags=COMPRESSED)
    packed = subprocess.run(["zstd", "-qc"], input=text, capture_output=True, check=True).stdout
    return Section(name, struct.pack("<3I", 2, len(text), 1) + packed, flags=COMPRESSED)


def note(name: str, number: int, content: bytes) -> Section:
    return Section(name, struct.pack("<3I4s", 4, len(content), number, b"XRT") + content, type=7)


def link(sections: list[Section], kind: Kind) -> bytes:
    names = b"\0" + b"".join(section.name.encode() + b"\0" for section in sections)
    sections[0].data = names
    body, headers, name_at = bytearray(64), bytearray(40), 1
    for part in sections:
        fields = (part.type, part.flags, 0, len(body), len(part.data), part.link, part.info, 4, part.entry_size)
        headers += struct.pack("<10I", name_at, *fields)
        name_at += len(part.name) + 1
        body += part.data + bytes(-len(part.data) % 16)
    identity = b"\x7fELF\1\1\1" + bytes(kind.value)
    count = len(sections) + 1
    body[:52] = struct.pack("<16s2H5I6H", identity, 2, 1, 1, 0, 0, len(body), 0, 52, 32, 0, 40, count, 1)
    return bytes(body + headers)


def build_elf(
    instances: Sequence[Instance],
    kind: Kind = Kind.FULL,
    columns: int = 4,
    dump: str = "plain",
    steps_per_page: int = 400,
) -> bytes:
    """`dump` is plain, zlib, zstd, none, or dwarf for an empty line table in its place."""
    grouped = kind.value[1] > 2
    strings, symbols = Section(".strtab", b"\0", type=3), Section(".symtab", bytes(16), 2, 0, 2, 1, 16)
    sections = [Section(".shstrtab", b"", type=3), *([strings, symbols] if grouped else [])]

    def add_symbol(name: str, info: int, owner: int) -> int:
        symbols.data += struct.pack("<3I2BH", len(strings.data), 0, 0, info, 0, owner)
        strings.data += name.encode() + b"\0"
        return len(symbols.data) // 16 - 1

    kernels = {name: add_symbol(f"_Z{len(name)}{name}Pc", 0x22, 0) for name in sorted({i.kernel for i in instances})}
    for number, instance in enumerate(instances):
        assembly, first, suffix = assemble(instance, steps_per_page), len(sections), f".{number}" if grouped else ""
        sections += code_sections(assembly, kind, suffix)
        if dump not in ("none", "dwarf"):
            sections.append(dump_section(assembly, f".dump{suffix}", dump))
        if grouped:
            members = [1, *range(first + 1, len(sections) + 1)]
            symbol = add_symbol(instance.name, 0x21, kernels[instance.kernel])
            sections.append(Section(f".group{suffix}", struct.pack(f"<{len(members)}I", *members), 17, 0, 3, symbol, 4))
    if dump == "dwarf":
        sections.append(Section(".debug_line", bytes(4)))
    if grouped:
        sections.append(note(".note.xrt.configuration", 6, struct.pack("<I", columns)))
    digest = hashlib.md5(b"".join(section.data for section in sections)).digest()
    return link([*sections, note(".note.xrt.UID", 4, digest)], kind)
