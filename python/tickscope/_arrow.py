"""NumPy columns as an Arrow C stream, without PyArrow. Numbers stay where they are; text is encoded."""

from __future__ import annotations

import atexit
import time
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from .errors import ArgumentError

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Arrays = Mapping[str, NDArray[Any]]

Fields = tuple[tuple[bytes, bytes], ...]

TEXT = b"U"  # with 64-bit offsets, so that a column's size has no limit
FORMATS = {
    np.dtype(dtype): letter.encode()
    for dtype, letter in zip(("?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"), "bcCsSiIlLefg")
}
# Python keeps a byte that is not UTF-8 as a surrogate.
ESCAPED_BYTES = {0xDC00 + byte: f"\\x{byte:02x}" for byte in range(0x80, 0x100)}


def valid_utf8(text: str) -> bytes:
    """Arrow's text must be UTF-8. An escape keeps apart two names that differ only in other bytes."""
    return text.translate(ESCAPED_BYTES).encode("utf-8", "backslashreplace")


def format_of(name: str, values: NDArray[Any]) -> bytes:
    if values.ndim == 1 and values.dtype.kind in "OU":
        return TEXT
    if values.ndim == 1 and values.dtype in FORMATS:
        return FORMATS[values.dtype]
    raise ArgumentError(f"column {name!r} is no list of numbers or texts: it is {values.dtype}, shaped {values.shape}")


def fields_of(columns: Arrays) -> Fields:
    return tuple((valid_utf8(str(name)), format_of(name, np.asanyarray(values))) for name, values in columns.items())


def bitmap(flags: NDArray[Any]) -> NDArray[Any]:
    return np.packbits(flags, bitorder="little")


def text_buffers(name: str, texts: list[str]) -> list[NDArray[Any]]:
    """Each text's offset, and all their bytes."""
    try:
        whole = "".join(texts)
    except TypeError as error:
        raise ArgumentError(f"column {name!r} holds objects other than text: {error}") from None
    if whole.isascii():
        content, lengths = whole.encode(), map(len, texts)
    else:
        encoded = {text: valid_utf8(text) for text in set(texts)}
        pieces = [encoded[text] for text in texts]
        content, lengths = b"".join(pieces), map(len, pieces)
    offsets = np.zeros(len(texts) + 1, "i8")
    np.cumsum(np.fromiter(lengths, "i8", len(texts)), out=offsets[1:])
    return [offsets, np.frombuffer(content, "u1")]


def column_of(name: str, values: NDArray[Any]) -> _native.Column:
    """A masked array's masked values are null."""
    is_text = format_of(name, values) == TEXT
    null_count, validity = 0, None
    if np.ma.isMaskedArray(values):  # type: ignore[no-untyped-call]
        masked: Any = values
        missing = np.broadcast_to(masked.mask, masked.shape)
        null_count, validity = int(missing.sum()), bitmap(~missing)
        values = masked.filled("" if is_text else 0)
    if is_text:
        buffers = [validity, *text_buffers(name, values.tolist())]
    elif values.dtype == bool:
        buffers = [validity, bitmap(values)]
    else:
        buffers = [validity, np.require(values, requirements=["C", "A"])]  # copies only a view such as values[::2]
    addresses = (0 if buffer is None else buffer.ctypes.data for buffer in buffers)
    return (buffers, null_count, *addresses)


def batch_of(columns: Arrays, fields: Fields) -> _native.Batch:
    """The checks keep a consumer from reading past a buffer's end."""
    if fields_of(columns) != fields:
        raise ArgumentError("the table's columns have changed since it was first read")
    lengths = {name: len(values) for name, values in columns.items()}
    if len(set(lengths.values())) > 1:
        raise ArgumentError(f"the columns differ in length: {lengths}")
    described = tuple(column_of(name, np.asanyarray(values)) for name, values in columns.items())
    return max(lengths.values(), default=0), described


def stream_of_columns(columns: Arrays) -> object:
    """Errors are raised here, and later changes to the dictionary do not reach the stream."""
    fields = fields_of(columns)
    return _native.arrow_stream(fields, without_empty([batch_of(columns, fields)]))


def stream_of_chunks(chunks: Iterable[Arrays], fields: Fields) -> object:
    """Takes a chunk only when the consumer asks for one, on the consumer's thread."""
    return _native.arrow_stream(fields, without_empty(batch_of(chunk, fields) for chunk in chunks))


def without_empty(batches: Iterable[_native.Batch]) -> Iterable[_native.Batch]:
    return filter(lambda batch: batch[0] > 0, batches)


# Handlers run in reverse order, so this precedes that of _job, which would leave those threads waiting for good.
@atexit.register
def wait_for_consumers() -> None:
    """A consumer's thread must not be inside Python when the interpreter ends."""
    while _native.arrow_close():
        time.sleep(0.005)
