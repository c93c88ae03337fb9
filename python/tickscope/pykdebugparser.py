"""pykdebugparser's class, for programs such as pymobiledevice3. docs/python.md says what differs."""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime, timezone, tzinfo
from functools import lru_cache, partial
from itertools import compress
from typing import Any, NamedTuple

from . import _native
from .kdebug import Reader, Stream, _frames

__all__ = ["RAW_VERSION2_BYTES", "RAW_VERSION3_BYTES", "Kevent", "PyKdebugParser"]

RAW_VERSION2_BYTES = (0x55AA0200).to_bytes(4, "little")
RAW_VERSION3_BYTES = (0x55AA0300).to_bytes(4, "little")

_RECORD, _ARGUMENTS = struct.Struct("=Q32sQI12x"), struct.Struct("=4Q")
_FUNCTIONS = ("NONE", "START", "END", "ALL")
_REMEMBERED = 4096
# The command line's palette: the call, strings, a failure, numbers, constants.
_TOKENS = re.compile(r'(^\w+)|("[^"]*"?)|(errno: .*)|\b(\d\w*)|\b([A-Z]\w*_\w*)', re.ASCII)
_STYLES = (0, 1, 32, 31, 36, 33)
_GREEN, _MAGENTA = 32, 35


class Kevent(NamedTuple):
    timestamp: int
    data: bytes
    values: tuple[int, ...]
    tid: int
    debugid: int
    eventid: int
    func_qualifier: int


def _styled(text: str, style: int) -> str:
    return f"\x1b[{style}m{text}\x1b[0m"


def _highlighted(token: re.Match[str]) -> str:
    return _styled(token[0], _STYLES[token.lastindex or 0])


def _label(tid: int, pid: int, process: str | None) -> str:
    return f"Error: tid {tid}" if process is None else f"{process}({pid})"


def _date_column(date: datetime) -> str:
    return date.replace(tzinfo=None).isoformat(" ", "microseconds") + " "


def _dated(origin: int, origin_microseconds: float, numerator: int, denominator: int, zone: tzinfo, ticks: int) -> str:
    # In floating point, to round as pykdebugparser does.
    microseconds = origin_microseconds + (ticks - origin) * numerator / (1000 * denominator)
    return _date_column(datetime.fromtimestamp(microseconds / 10**6, zone))


class PyKdebugParser:
    """Set the attributes, then iterate over a generator. Each line comes as soon as its records have arrived."""

    def __init__(self) -> None:
        self.filter_tid: int | None = None
        self.filter_process: str | None = None
        self.filter_class: Iterable[int] | None = []
        self.filter_subclass: Iterable[int] | None = []
        self.show_timestamp = self.show_name = self.show_func_qual = self.show_process = self.show_args = True
        self.show_tid = False
        self.color = True
        # With all five, ticks become dates.
        self.numer: int | None = None
        self.denom: int | None = None
        self.mach_absolute_time: int | None = None
        self.usecs_since_epoch: float | None = None
        self.timezone: tzinfo | None = None

    def kevents(self, kdebug: Stream) -> Iterator[Kevent]:
        for packed in self._open(kdebug, None)._packed_records():
            for timestamp, data, tid, debugid in _RECORD.iter_unpack(packed):
                yield Kevent(timestamp, data, _ARGUMENTS.unpack(data), tid, debugid, debugid & ~3, debugid & 3)

    def formatted_kevents(self, kdebug: Stream, trace_codes: Mapping[int, str] | None = None) -> Iterator[str]:
        reader, time_column = self._open(kdebug, None), self._time_column()

        @lru_cache(_REMEMBERED)
        def middle(debugid: int, name: str | None, tid: int, process: tuple[int, str | None]) -> str:
            title = f"{debugid & ~3:#x}" if name is None else f"{name} ({debugid & ~3:#x})"
            columns = [f"{title:58}", f"DBG_FUNC_{_FUNCTIONS[debugid & 3]:6}", f"{tid:<#12x}"]
            shown = [self.show_name, self.show_func_qual, self.show_tid, self.show_process]
            return "".join(compress([*columns, f"{_label(tid, *process):27}"], shown))

        for packed in reader._packed_records():
            # A version 3 file can bring more names between two batches.
            known: dict[tuple[int, int], str] = {}
            for timestamp, data, tid, debugid in _RECORD.iter_unpack(packed):
                if (columns := known.get((debugid, tid))) is None:
                    name = reader.name_of(debugid) if trace_codes is None else trace_codes.get(debugid & ~3)
                    columns = known[debugid, tid] = middle(debugid, name, tid, reader.process_of(tid))
                yield f"{time_column(timestamp)}{columns}{repr(data) if self.show_args else ''}"

    def formatted_traces(self, kdebug: Stream, trace_codes: Mapping[int, str] | None = None) -> Iterator[str]:
        """Events are decoded by their ids, so `trace_codes` is not needed."""
        prefix = self._prefix()
        for timestamp, tid, pid, process, text, _, _, _ in self._events(kdebug):
            yield prefix(timestamp, tid, pid, process) + (_TOKENS.sub(_highlighted, text) if self.color else text)

    def formatted_callstacks(self, kdebug: Stream, trace_codes: Mapping[int, str] | None = None) -> Iterator[str]:
        prefix = self._prefix()
        for timestamp, tid, pid, process, _, _, _, stack in self._events(kdebug):
            if stack is not None:
                lines = [
                    " " * depth + (f"{frame.uuid}:{frame.offset:#018x}" if frame.uuid else f"{frame.address:#018x}")
                    for depth, frame in enumerate(_frames(stack))
                ]
                yield "\n".join([prefix(timestamp, tid, pid, process), *lines])

    def formatted_logs(self, kdebug: Stream) -> Iterator[str]:
        for log in Reader(kdebug, tid=self.filter_tid, process=self.filter_process).logs():
            date = _date_column(log.time.astimezone(timezone.utc)) if log.time else " " * 27
            process = f"{log.process}({log.pid})".ljust(27)
            if self.color:
                date, process = _styled(date, _GREEN), _styled(process, _MAGENTA)
            yield f"{date} {process} {log.message}" if log.process else date + log.message

    def _open(self, stream: Stream, process: str | None) -> Reader:
        classes, subclasses = self.filter_class, self.filter_subclass
        return Reader(stream, tid=self.filter_tid, process=process, classes=classes, subclasses=subclasses)

    def _events(self, stream: Stream) -> Iterator[tuple[Any, ...]]:
        return self._open(stream, self.filter_process)._steps(_native.kdebug_next_event)

    def _time_column(self) -> Callable[[int], str]:
        numerator, denominator, zone = self.numer, self.denom, self.timezone
        origin, origin_microseconds = self.mach_absolute_time, self.usecs_since_epoch
        if not self.show_timestamp:
            return lambda _: ""
        if numerator is None or denominator is None or origin is None or origin_microseconds is None or zone is None:
            return "{} ".format
        return partial(_dated, origin, origin_microseconds, numerator, denominator, zone)

    def _prefix(self) -> Callable[[int, int, int, str | None], str]:
        time_column = self._time_column()

        @lru_cache(_REMEMBERED)
        def thread_columns(tid: int, pid: int, process: str | None) -> str:
            return f"{tid:11} " * self.show_tid + f"{_label(tid, pid, process):34}" * self.show_process

        return lambda timestamp, tid, pid, process: time_column(timestamp) + thread_columns(tid, pid, process)
