"""What goes wrong, as exceptions and warnings."""

from __future__ import annotations

import os
import sys
import warnings
from typing import NoReturn


class Error(Exception):
    """The base of this package's exceptions. The message names the cause."""


class ArgumentError(Error, ValueError):
    """An option makes no sense, or not for this kind of trace."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class InputError(Error):
    """The input is not a trace, or nothing in it can be used."""


class TraceWarning(UserWarning):
    """Something was lost or is in doubt, and the work went on. `code` is for programs, such as "DATA_LOST"."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code, self.message = code, message

    def __str__(self) -> str:
        return f"{self.message} [{self.code}]"


_BY_STATUS: dict[int, type[Exception]] = {1: ArgumentError, 2: FileError, 3: InputError, 4: MemoryError}


def _raise(status: int, message: str) -> NoReturn:
    """Called by _native with a tks_error."""
    raise _BY_STATUS.get(status, Error)(message)


def _warn(warning: TraceWarning) -> None:
    """Blames the first caller outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(os.path.dirname(__file__) + os.sep):
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)
