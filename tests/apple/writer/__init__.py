"""Writes synthetic Apple traces, for the tests, the demo and the benchmark."""

from .container import (
    Thread,
    chunk,
    compressed_chunk,
    logs_chunks,
    plist_chunk,
    records_chunk,
    stackshot,
    thread_map_chunk,
    v1,
    v2,
    v3,
)
from .cpu_trace import CALL, JUMP, MANIFEST, RETURN, Range, atrc, pack_marks, pack_ranges
from .records import BOTH, END, START, Record, Recorder

__all__ = [
    "BOTH",
    "CALL",
    "END",
    "JUMP",
    "MANIFEST",
    "RETURN",
    "START",
    "Range",
    "Record",
    "Recorder",
    "Thread",
    "atrc",
    "chunk",
    "compressed_chunk",
    "logs_chunks",
    "pack_marks",
    "pack_ranges",
    "plist_chunk",
    "records_chunk",
    "stackshot",
    "thread_map_chunk",
    "v1",
    "v2",
    "v3",
]
