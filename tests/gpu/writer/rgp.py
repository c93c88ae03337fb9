"""Writes synthetic Radeon GPU Profiler captures, laid out as Mesa's RADV driver lays them out."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

from .toolchain import CodeObject, text_of

STREAM_VERSIONS = {"gfx8": 5, "gfx9": 6, "gfx10": 7, "gfx11": 11, "gfx12": 12}
FILE_HEADER_BYTES = 56
_STAGE_ALIGNMENT = 256

Packable = int | str | Sequence["Packable"] | dict[str, "Packable"]


@dataclass(frozen=True)
class Stage:
    code: CodeObject
    name: str = "cs"
    vgprs: int = 24
    sgprs: int = 108
    lds_bytes: int = 0
    scratch_bytes_per_wave: int = 0
    wave_size: int = 32


@dataclass(frozen=True)
class Chunk:
    """`body` follows the 16 bytes that every chunk starts with."""

    type: int
    body: bytes


def _message_pack(value: Packable) -> bytes:
    if isinstance(value, int):
        return bytes([value]) if value < 128 else struct.pack(">BQ", 0xCF, value)
    if isinstance(value, str):
        return bytes([0xA0 + len(value)]) + value.encode()
    if isinstance(value, dict):
        return bytes([0x80 + len(value)]) + b"".join(_message_pack(part) for pair in value.items() for part in pair)
    return bytes([0x90 + len(value)]) + b"".join(map(_message_pack, value))


def _padded(content: bytes, multiple: int) -> bytes:
    return content + bytes(-len(content) % multiple)


def _note(pipeline_hash: int, stages: Sequence[Stage]) -> bytes:
    described: dict[str, Packable] = {
        f".{stage.name}": {
            ".entry_point": f"_amdgpu_{stage.name}_main",
            ".sgpr_count": stage.sgprs,
            ".vgpr_count": stage.vgprs,
            ".scratch_memory_size": stage.scratch_bytes_per_wave,
            ".wavefront_size": stage.wave_size,
            ".lds_size": stage.lds_bytes,
        }
        for stage in stages
    }
    pipeline: Packable = {".hardware_stages": described, ".internal_pipeline_hash": [pipeline_hash] * 2}
    metadata = _padded(_message_pack({"amdpal.version": [2, 1], "amdpal.pipelines": [pipeline]}), 4)
    return struct.pack("<III8s", 7, len(metadata), 32, b"AMDGPU") + metadata


def pipeline_object(pipeline_hash: int, *stages: Stage) -> bytes:
    """An ELF file without segments or aligned sections. Each stage starts at the next multiple of 256 bytes."""
    names, text, symbols = b"\0", b"", bytes(24)
    for stage in stages:
        code = text_of(stage.code)
        symbols += struct.pack("<IBBHQQ", len(names), 2, 0, 2, len(text), len(code))
        names += f"_amdgpu_{stage.name}_main\0".encode()
        text += _padded(code, _STAGE_ALIGNMENT)
    # Each is its type, flags, content, link, alignment and size of an entry.
    sections = [
        (3, 0, names, 0, 0, 0),
        (1, 6, text, 0, _STAGE_ALIGNMENT, 0),
        (2, 0, symbols, 1, 8, 24),
        (7, 0, _note(pipeline_hash, stages), 0, 4, 0),
    ]
    body, table = b"", bytes(64)
    for kind, flags, content, link, alignment, entry in sections:
        table += struct.pack("<IIQQQQIIQQ", 0, kind, flags, 0, 64 + len(body), len(content), link, 0, alignment, entry)
        body += content
    machine = stages[0].code.image[48]
    header = struct.pack("<HHIQQQIHHHHHH", 1, 224, 1, 0, 0, 64 + len(body), machine, 64, 0, 0, 64, 5, 1)
    return b"\x7fELF\x02\x01\x01\x41" + bytes(8) + header + body + table


def code_objects(*images: bytes) -> Chunk:
    records = b"".join(struct.pack("<I", len(image)) + _padded(image, 4) for image in images)
    return Chunk(9, struct.pack("<4I", 0, 0, 32 + len(records), len(images)) + records)


def load_events(*loads: tuple[int, int], kind: int = 0) -> Chunk:
    """Each is a pipeline's hash and its address. Kind 1 unloads."""
    records = (struct.pack("<IIQQQQ", kind, 0, address, hashed, hashed, 0) for hashed, address in loads)
    return Chunk(10, struct.pack("<4I", 0, 0, 40, len(loads)) + b"".join(records))


def engine(number: int, stream: bytes, family: str = "gfx11", cu: int = 0) -> list[Chunk]:
    """capture() fills in the stream's offset."""
    description = struct.pack("<IIHHI", number, STREAM_VERSIONS[family], 1, 5, cu)
    return [Chunk(1, description), Chunk(2, struct.pack("<II", 0, len(stream)) + stream)]


def capture(*chunks: Chunk) -> bytes:
    content = bytearray(struct.pack("<4s4I36x", b"B00P", 1, 6, 0, FILE_HEADER_BYTES))
    for chunk in chunks:
        start = len(content)
        content += struct.pack("<B7xI4x", chunk.type, 16 + len(chunk.body)) + chunk.body
        if chunk.type == 2:
            struct.pack_into("<I", content, start + 16, start + 24)
    return bytes(content)
