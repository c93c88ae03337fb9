"""The tables of `tickscope dump` as NumPy columns. Only columns and tables need NumPy."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from . import _native

try:
    import numpy as np
except ImportError as error:
    raise ImportError("Tickscope's columns need NumPy: pip install numpy") from error

from . import _arrow

if TYPE_CHECKING:
    from numpy.typing import NDArray

TEXT = {"category", "counter", "run", "tile_type", "event", "function"}
UNSIGNED = {
    *("dispatch", "code_object", "vaddr", "wait_code_object", "wait_vaddr", "value", "realtime"),
    *("timestamp", "tid", "arg1", "arg2", "arg3", "arg4", "start", "end", "offset", "length"),
    *("address", "word0", "approximate_start", "approximate_end"),
}
SMALL = {"se", "cu", "simd", "slot"}
# Columns that differ from their namesakes in other tables.
EXCEPTIONS = {
    ("occupancy", "start"): "i8",
    ("unitmarks", "time"): "u8",
    ("unitmarks", "range_index"): "u8",
    ("spans", "end"): "i8",
    ("kernel_calls", "end"): "i8",
    ("kernel_calls", "run"): "i8",
}

# The layouts of native/gpu/records.c, and tks_kdebug_record.
RUN_FIELDS = ("dispatch_index", "se", "cu", "simd", "slot", "wave_begin", "wave", "index", "count")
RUN = np.dtype([("dispatch", "u8"), *((name, "i8") for name in RUN_FIELDS)])
ROW_FIELDS = ("time", "duration", "stall", "category", "code_object", "vaddr")
ROW = np.dtype(list(zip(ROW_FIELDS, ["i8"] * 4 + ["u8"] * 2)))
RECORD_COLUMNS = ("dispatch", "se", "cu", "simd", "slot", "wave_begin", "index", *ROW_FIELDS)
KEVENT_ARGUMENTS = ("arg1", "arg2", "arg3", "arg4")
KEVENT_WORDS = [(name, "u8") for name in ("timestamp", *KEVENT_ARGUMENTS, "tid")]
KEVENT = np.dtype([*KEVENT_WORDS, ("debugid", "u4"), ("cpu", "u4"), ("unused", "u8")])

SPREADSHEET_GUARD = re.compile(r"^'(?= *[-=+@\t\r])")


class Columns(dict[str, "NDArray[Any]"]):
    """A dictionary of NumPy arrays that is also an Arrow table."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _arrow.stream_of_columns(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds a plain dictionary, so that it loads without this package."""
        return dict, (dict(self),)


def type_of(table: str, name: str) -> str:
    usual = "O" if name in TEXT else "u8" if name in UNSIGNED else "i4" if name in SMALL else "i8"
    return EXCEPTIONS.get((table, name), usual)


def from_csv(table: str, pieces: Iterable[bytes]) -> Iterator[Columns]:
    names: list[str] = []
    rest = b""
    for piece in pieces:
        lines, _, rest = (rest + piece).rpartition(b"\n")
        rows = csv.reader(lines.decode("utf-8", "surrogateescape").split("\n") if lines else [])
        names = names or next(rows, [])
        if names:
            fields = list(zip(*rows)) or [()] * len(names)
            yield Columns({name: parsed(texts, type_of(table, name)) for name, texts in zip(names, fields)})


def parsed(texts: Sequence[str], dtype: str) -> NDArray[Any]:
    values = {
        text: SPREADSHEET_GUARD.sub("", text) if dtype == "O" else int(text, 0) if text else -1 for text in set(texts)
    }
    return np.array([*map(values.__getitem__, texts)], dtype)


def from_kevents(records: bytes | bytearray) -> Columns:
    rows = np.frombuffer(records, KEVENT)
    names = ("timestamp", "cpu", "tid", "debugid", *KEVENT_ARGUMENTS)
    return Columns({name: rows[name].astype(type_of("events", name)) for name in names})


def starts_of(counts: NDArray[Any]) -> NDArray[Any]:
    starts: NDArray[Any] = np.cumsum(counts) - counts
    return starts


def from_gpu_records(chunks: list[tuple[bytes, bytes]]) -> Columns:
    """In the order of `dump`. It empties `chunks` as it goes, so that no row is held twice."""
    runs = np.frombuffer(b"".join(packed for packed, _ in chunks), RUN)
    order = np.lexsort([runs[name] for name in reversed(RUN_FIELDS)])
    places = np.empty(len(runs), "i8")
    places[order] = starts_of(runs["count"][order])
    columns = Columns({name: np.empty(runs["count"].sum(), type_of("records", name)) for name in RECORD_COLUMNS})
    while chunks:
        packed_runs, packed_rows = chunks.pop()
        runs, rows = np.frombuffer(packed_runs, RUN), np.frombuffer(packed_rows, ROW)
        places, own_places, counts = places[: -len(runs)], places[-len(runs) :], runs["count"]
        within_runs = np.arange(len(rows)) - np.repeat(starts_of(counts), counts)
        targets = np.repeat(own_places, counts) + within_runs
        for name, column in columns.items():
            values = rows[name] if name in ROW_FIELDS else np.repeat(runs[name], counts)
            if name == "index":
                values += within_runs
            column[targets] = category_names()[values] if name == "category" else values
    return columns


@cache
def category_names() -> NDArray[Any]:
    return np.array([_native.gpu_category_name(number) for number in range(256)], object)


def length_of(columns: Columns) -> int:
    return len(next(iter(columns.values()), ()))


def joined(batches: Iterable[Columns]) -> Columns:
    parts: dict[str, list[NDArray[Any]]] = {}
    for batch in batches:
        for name, values in batch.items():
            parts.setdefault(name, []).append(values)
    return Columns({name: np.concatenate(parts.pop(name)) for name in list(parts)})


def in_batches(chunks: Iterable[Columns], rows: int) -> Iterator[Columns]:
    held: list[Columns] = []
    count = 0
    for chunk in chunks:
        held.append(chunk)
        count += length_of(chunk)
        if count >= rows:
            columns, whole = joined(held), count - count % rows
            for start in range(0, whole, rows):
                yield Columns({name: values[start : start + rows] for name, values in columns.items()})
            held, count = [Columns({name: values[whole:] for name, values in columns.items()})], count - whole
    if count:
        yield joined(held)
