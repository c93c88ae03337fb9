"""The tables of an Instruments recording as NumPy columns."""

from __future__ import annotations

import csv
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from ._columns import Columns, parsed

import numpy as np  # isort: skip  # _columns says how to get it

if TYPE_CHECKING:
    from numpy.typing import NDArray

ROWS_AT_A_TIME = 65536
ALL_ONES = 2**64 - 1


def lines_of(pieces: Iterable[bytes]) -> Iterator[str]:
    rest = b""
    for piece in pieces:
        *lines, rest = (rest + piece).split(b"\n")
        yield from (line.decode("utf-8", "surrogateescape") + "\n" for line in lines)


def column_of(texts: Sequence[str], values: str) -> NDArray[Any]:
    """`values` is the member of that name in the recording's info. An empty cell is all ones, or NaN."""
    if values == "text":
        return parsed(texts, "O")
    if values == "real":
        return np.array([float(text) if text else math.nan for text in texts], "f8")
    words = np.array([int(text, 0) & ALL_ONES if text else ALL_ONES for text in texts], "u8")
    return words if values == "address" else words.view("i8")


def from_csv(columns: list[dict[str, str]], pieces: Iterable[bytes]) -> Iterator[Columns]:
    """Gives one chunk even for a table without rows."""
    csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))  # a deep stack is one long cell
    rows = csv.reader(lines_of(pieces))
    next(rows)
    while True:
        chunk = [row or [""] for row in islice(rows, ROWS_AT_A_TIME)]
        fields = list(zip(*chunk)) or [()] * len(columns)
        yield Columns({column["name"]: column_of(texts, column["values"]) for column, texts in zip(columns, fields)})
        if len(chunk) < ROWS_AT_A_TIME:
            return
