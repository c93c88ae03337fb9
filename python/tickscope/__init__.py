"""Reads AMD GPU thread traces, Apple kdebug traces and AMD NPU results, and says where the cycles went.

>>> trace = tickscope.open("capture")
>>> pandas.DataFrame(trace.stats(by="line"))
>>> trace.columns("records")["stall"].sum()
"""

from . import _native, kdebug
from .errors import ArgumentError, Error, FileError, InputError, TraceWarning
from .table import Table
from .trace import Trace, diff

__all__ = [
    "ArgumentError",
    "Error",
    "FileError",
    "InputError",
    "Table",
    "Trace",
    "TraceWarning",
    "diff",
    "kdebug",
    "open",
]
__version__ = _native.VERSION

open = Trace
