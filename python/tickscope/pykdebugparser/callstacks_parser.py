"""What PyKdebugParser.callstacks() gives."""

from __future__ import annotations

from typing import NamedTuple
from uuid import UUID

__all__ = ["Callstack", "Frame"]


class Frame(NamedTuple):
    address: int
    uuid: UUID | None
    offset: int | None


class Callstack(NamedTuple):
    timestamp: int
    tid: int
    frames: list[Frame]
