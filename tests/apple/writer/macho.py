"""Mach-O files that have a symbol table and no code."""

import struct
from collections.abc import Collection, Sequence

from .container import pad
from .images import FIRST_FUNCTION, LINKED_AT, Image, Strings

ARM64, X86_64 = 0x0100000C, 0x01000007
LC_SYMTAB, LC_SEGMENT_64, LC_UUID, LC_FUNCTION_STARTS = 2, 0x19, 0x1B, 0x26
EXPORTED_IN_SECTION, HOLDS_INSTRUCTIONS = 0x0F, 0x80000400
TABLES_AT = 0x200


def command(kind: int, fields: bytes) -> bytes:
    return struct.pack("<II", kind, 8 + len(fields)) + fields


def leb128(number: int) -> bytes:
    rest, low = divmod(number, 0x80)
    return bytes([low | 0x80]) + leb128(rest) if rest else bytes([low])


def macho(image: Image, cpu: int = ARM64, stripped: Collection[str] = ()) -> bytes:
    """The functions in `stripped` have a start, but no name."""
    names = Strings()
    symbols, starts, previous = b"", b"", 0
    for name, offset in image.offsets().items():
        starts += leb128(offset - previous)
        previous = offset
        if name not in stripped:
            symbols += struct.pack("<IBBHQ", names.add(f"_{name}"), EXPORTED_IN_SECTION, 1, 0, LINKED_AT + offset)
    starts += b"\0"
    code = (LINKED_AT + FIRST_FUNCTION, image.size - FIRST_FUNCTION)
    section = struct.pack("<16s16sQQ16xI12x", b"__text", b"__TEXT", *code, HOLDS_INSTRUCTIONS)
    names_at = TABLES_AT + len(symbols)
    commands = [
        command(LC_SEGMENT_64, struct.pack("<16sQQ24xI4x", b"__TEXT", LINKED_AT, image.size, 1) + section),
        command(LC_UUID, image.uuid.bytes),
        command(LC_SYMTAB, struct.pack("<4I", TABLES_AT, len(symbols) // 16, names_at, len(names.data))),
        command(LC_FUNCTION_STARTS, struct.pack("<II", names_at + len(names.data), len(starts))),
    ]
    header = struct.pack("<6I8x", 0xFEEDFACF, cpu, 0, 2, len(commands), sum(map(len, commands)))
    return pad(header + b"".join(commands), TABLES_AT) + symbols + names.data + starts


def fat(files: Sequence[bytes], is_wide: bool = False) -> bytes:
    header, body = struct.pack(">II", 0xCAFEBABE + is_wide, len(files)), b""
    for file in files:
        (cpu,) = struct.unpack_from("<I", file, 4)
        header += struct.pack(">IIQQI4x" if is_wide else ">5I", cpu, 0, TABLES_AT + len(body), len(file), 9)
        body += pad(file, TABLES_AT)
    return pad(header, TABLES_AT) + body
