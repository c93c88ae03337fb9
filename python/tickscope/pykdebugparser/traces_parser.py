"""What PyKdebugParser.traces() gives."""

from __future__ import annotations

from dataclasses import dataclass

from .kevent import Kevent

__all__ = ["Trace"]


@dataclass
class Trace:
    """An event of any kind. Its text is also what str() gives."""

    ktraces: list[Kevent]
    """Its first record, and its last if that is another."""
    text: str

    def __str__(self) -> str:
        return self.text
