"""A table for the libraries that read Arrow's C stream interface."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import chain
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._arrow import Fields
    from ._columns import Columns


class Table:
    """What Trace.table() and Trace.stats_table() give. DuckDB, Polars and PyArrow take it as it is.

    It may be read any number of times, also at once.
    """

    def __init__(self, read: Callable[[], Iterable[Columns]]) -> None:
        """`read` gives at least one chunk, which may be empty."""
        self._read = read
        self._fields: Fields | None = None

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The interface lets a table keep its own types, so `requested_schema` is not used."""
        from . import _arrow

        chunks = iter(self._read())
        # Only a read tells the columns. DuckDB asks for streams that it never reads, so later ones begin lazily.
        if self._fields is None:
            first = next(chunks)
            self._fields = _arrow.fields_of(first)
            chunks = chain(iter([first]), chunks)
        return _arrow.stream_of_chunks(chunks, self._fields)
