"""Writes synthetic tinygrad profiles. Python's own pickler spells them, so the reader meets what it really writes."""

import pickle
import struct
from decimal import Decimal

from .toolchain import CodeObject, text_of

BARE_TEXT_ADDRESS = 256


class ProfileEvent:
    def __init__(self, **fields: object) -> None:
        self.__dict__.update(fields)


class ProfileRangeEvent(ProfileEvent):
    pass


class ProfileDeviceEvent(ProfileEvent):
    pass


class ProfileProgramEvent(ProfileEvent):
    pass


class ProfileSQTTEvent(ProfileEvent):
    pass


def device(chip: str, name: str = "AMD") -> ProfileEvent:
    version = int(chip[3:-2]) * 10000 + int(chip[-2], 16) * 100 + int(chip[-1], 16)
    return ProfileDeviceEvent(device=name, tdiff=Decimal("-1.5"), props={"num_xcc": 1, "gfx_target_version": version})


def program(name: str, lib: bytes | None, base: int | None, device: str = "AMD", **fields: object) -> ProfileEvent:
    return ProfileProgramEvent(device=device, name=name, lib=lib, base=base, **fields)


def sqtt(kern: int | str, blob: object, se: object = 0, device: str = "AMD", **fields: object) -> ProfileEvent:
    return ProfileSQTTEvent(**{"device": device, "kern": kern, "se": se, "blob": blob, "itrace": True} | fields)


def profile(*events: object, protocol: int = 4) -> bytes:
    first = ProfileRangeEvent(device="TINY", name="synthetic", st=Decimal("1.25"), en=None)
    return pickle.dumps([first, *events], protocol)


def bare_kernel(code: CodeObject, signed: bool = True, lds_bytes: int = 0, vgpr_blocks: int = 1) -> bytes:
    """What tinygrad's assembler makes of the code: two sections and no symbols. Old versions wrote no signature."""
    text = text_of(code)
    descriptor_at = BARE_TEXT_ADDRESS + len(text) + -len(text) % 256
    is_wave32 = not code.chip.startswith("gfx9")
    entry_offset = BARE_TEXT_ADDRESS - descriptor_at
    descriptor = struct.pack("<I12xq24xI4xH6x", lds_bytes, entry_offset, vgpr_blocks - 1, is_wave32 << 10)
    header = struct.pack("<40sQ", b"\x7fELF\x02" if signed else b"", descriptor_at + len(descriptor))
    sections = [(6, BARE_TEXT_ADDRESS, len(text)), (2, descriptor_at, len(descriptor))]
    table = b"".join(struct.pack("<IIQQQQ24x", 0, 1, flags, at, at, size) for flags, at, size in sections)
    return (header.ljust(BARE_TEXT_ADDRESS, b"\0") + text).ljust(descriptor_at, b"\0") + descriptor + table
