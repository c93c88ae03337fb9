"""Checks what callers pass, and gives it the form that _native takes."""

from __future__ import annotations

import operator
import os
from array import array
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Optional, TypeVar, Union

from .errors import ArgumentError, TraceWarning

Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]
Paths = Union[Path, Iterable[Path]]
Numbers = Union[int, Iterable[int], None]
Processes = Union[str, int, Iterable[Union[str, int]], None]
Time = Union[int, str, None]
Timebase = Optional[tuple[int, int]]
OnWarning = Callable[[TraceWarning], object]
OnProgress = Callable[[int, int], object]
Row = dict[str, Any]

PATH_TYPES = (str, bytes, os.PathLike)
Key = TypeVar("Key")
Value = TypeVar("Value")


def encoded(text: Path | None) -> bytes | None:
    return None if text is None else os.fsencode(text)


def encoded_paths(paths: Paths) -> tuple[bytes, ...]:
    if hasattr(paths, "read"):  # iterating would take its lines for paths
        raise ArgumentError("this takes paths; only tickscope.kdebug.open() reads a file object")
    return (os.fsencode(paths),) if isinstance(paths, PATH_TYPES) else tuple(map(os.fsencode, paths))


def encoded_processes(processes: Processes) -> tuple[bytes, ...]:
    """A process is usually named by its id, so a number stands for its digits."""
    if processes is None:
        return ()
    listed = processes if isinstance(processes, Iterable) and not isinstance(processes, PATH_TYPES) else (processes,)
    return tuple(os.fsencode(each if isinstance(each, PATH_TYPES) else str(operator.index(each))) for each in listed)


def whole_number(name: str, value: int, lowest: int, bits: int) -> int:
    if not lowest <= operator.index(value) < 1 << bits:
        raise ArgumentError(f"{name} takes {lowest} to {(1 << bits) - 1}, not {value}")
    return operator.index(value)


def packed_numbers(name: str, numbers: Numbers) -> bytearray:
    listed = () if numbers is None else numbers if isinstance(numbers, Iterable) else (numbers,)
    return bytearray(array("Q", (whole_number(name, number, 0, 64) for number in listed)))


def time_text(time: Time) -> str | None:
    return None if time is None else str(time)


def checked_timebase(timebase: Timebase) -> tuple[int, int]:
    if timebase is None:
        return 0, 0
    numerator, denominator = (whole_number("timebase", part, 1, 32) for part in timebase)
    return numerator, denominator


def choose(name: str, given: Key, choices: Mapping[Key, Value]) -> Value:
    if given not in choices:
        raise ArgumentError(f"{name} takes {', '.join(repr(key) for key in choices if key)}, not {given!r}")
    return choices[given]
