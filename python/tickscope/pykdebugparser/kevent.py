"""One record."""

from __future__ import annotations

import struct
from enum import Enum
from typing import NamedTuple

__all__ = ["DgbFuncQual", "Kevent", "from_kd_buf"]

_RECORD, _ARGUMENTS = struct.Struct("=Q32sQI12x"), struct.Struct("=4Q")


class Kevent(NamedTuple):
    timestamp: int
    data: bytes
    values: tuple[int, ...]
    tid: int
    debugid: int
    eventid: int
    func_qualifier: int


class DgbFuncQual(Enum):
    DBG_FUNC_NONE = 0
    DBG_FUNC_START = 1
    DBG_FUNC_END = 2
    DBG_FUNC_ALL = 3


def _kevent(timestamp: int, data: bytes, tid: int, debugid: int) -> Kevent:
    return Kevent(timestamp, data, _ARGUMENTS.unpack(data), tid, debugid, debugid & ~3, debugid & 3)


def from_kd_buf(kd_buf: bytes) -> Kevent:
    """Takes the 64 bytes of a record."""
    return _kevent(*_RECORD.unpack(kd_buf))
