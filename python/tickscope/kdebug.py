"""Streaming Apple kdebug traces, from a path or from any binary file object."""

from __future__ import annotations

import io
import os
import stat
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol
from uuid import UUID

from . import _native, _rows
from ._arguments import (
    PATH_TYPES,
    Numbers,
    OnProgress,
    OnWarning,
    Path,
    Time,
    Timebase,
    checked_timebase,
    choose,
    encoded,
    packed_numbers,
    time_text,
    whole_number,
)
from .errors import ArgumentError, FileError, TraceWarning, _warn

if TYPE_CHECKING:
    from ._columns import Columns

__all__ = ["Event", "Frame", "Log", "Reader", "Record", "Stream", "open"]

Document = Literal["processes", "images", "kexts", "chunks", "info", "stats", "cpu-trace"]

# tks_kdebug_report_kind
_DOCUMENTS = {"processes": 4, "images": 5, "kexts": 6, "chunks": 7, "info": 8, "stats": 9, "cpu-trace": 10}
_RECORD = struct.Struct("=6QII8x")
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
# Headers, thread map entries and records of a live stream are all multiples of this.
_LIVE_BYTES = 32


class Stream(Protocol):
    def read(self, size: int, /) -> bytes | None: ...


class Record(NamedTuple):
    timestamp: int
    """Ticks; not always rising."""
    arg1: int
    arg2: int
    arg3: int
    arg4: int
    tid: int
    debugid: int
    """The event id, plus 1 for a start and 2 for an end."""
    cpu: int


class Frame(NamedTuple):
    address: int
    uuid: UUID | None
    """Of the nearest image below, if one is known."""
    offset: int | None
    in_kernel: bool


class Event(NamedTuple):
    """A system call, a fault, a string, a sample: one record or several, decoded."""

    timestamp: int
    tid: int
    pid: int
    """-1 if the process is not known."""
    process: str | None
    text: str
    first: Record
    last: Record | None
    """None if it never ended."""
    frames: list[Frame] | None
    """A sample's stack, innermost first, without the link register that the kernel puts at its end."""


class Log(NamedTuple):
    """An os_log message. Absent texts are empty."""

    timestamp: int
    time: datetime | None
    """In the traced machine's zone. None if it is damaged."""
    pid: int
    tid: int
    level: int
    """0 default, 1 info, 2 debug, 16 error, 17 fault."""
    message: str
    process: str
    sender: str
    subsystem: str
    category: str
    format: str


def _date(microseconds: int, minutes_west: int = 0) -> datetime | None:
    try:
        return (_EPOCH + timedelta(microseconds=microseconds)).astimezone(timezone(timedelta(minutes=-minutes_west)))
    except (OverflowError, ValueError):
        return None


def _reading(stream: Stream) -> tuple[Callable[[int], bytes | None], int]:
    """A function that waits only if nothing has arrived, and the most to ask it for."""
    if isinstance(stream, io.TextIOBase):
        raise ArgumentError('the stream gives text; open it with "rb"')
    if isinstance(stream, io.FileIO):
        return stream.read, sys.maxsize
    if read_arrived := getattr(stream, "read1", None):
        with suppress(io.UnsupportedOperation):
            read_arrived(0)
            return read_arrived, sys.maxsize
    # Any other read() may wait until it has all that was asked for.
    return stream.read, _LIVE_BYTES


def _open_pipe(path: Path) -> io.FileIO | None:
    """Python reads a named pipe itself, so that Ctrl+C ends a wait."""
    try:
        return io.FileIO(path) if os.path.exists(path) and stat.S_ISFIFO(os.stat(path).st_mode) else None
    except OSError as error:
        raise FileError(*error.args, path) from None


class Reader:
    """One pass over a trace: use one of records(), events(), logs(), columns(), batches() and document().

    `source` is a path or a binary file object, which stays open. It is read only when all that has arrived has been
    handed out. The options are the flags of `tickscope kdebug`; `start` and `end` are its --from and --to,
    and `event_ids` chooses as its --event does.
    """

    def __init__(
        self,
        source: Path | Stream,
        *,
        all: bool = False,
        tid: int | None = None,
        process: str | int | None = None,
        classes: Numbers = None,
        subclasses: Numbers = None,
        event_ids: Numbers = None,
        start: Time = None,
        end: Time = None,
        codes: Path | None = None,
        timebase: Timebase = None,
        start_time: datetime | str | None = None,
        run: int | None = None,
        on_warning: OnWarning | None = None,
        on_progress: OnProgress | None = None,
    ) -> None:
        self._pipe = _open_pipe(source) if isinstance(source, PATH_TYPES) else None
        source = self._pipe or source
        path, reading = (encoded(source), (None, 0)) if isinstance(source, PATH_TYPES) else (None, _reading(source))
        warn = on_warning or _warn
        hooks = (*reading, lambda code, message: warn(TraceWarning(code, message)), on_progress)
        filters = (
            packed_numbers("tid", None if tid is None else [tid]),
            None if process is None else encoded(str(process)),
            *(packed_numbers("classes", classes), packed_numbers("subclasses", subclasses)),
            *(time_text(start), time_text(end)),
        )
        if isinstance(start_time, datetime):
            start_time = start_time.astimezone(timezone.utc).isoformat()
        clock = (checked_timebase(timebase), start_time)
        chosen = packed_numbers("event_ids", event_ids)
        run = 0 if run is None else whole_number("run", run, 1, 32)
        self._pass: object = _native.kdebug_open(hooks, path, encoded(codes), all, *filters, *clock, chosen, run)
        self._hooks, self._used = hooks, False

    def __enter__(self) -> Reader:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._pass = None
        if self._pipe:
            self._pipe.close()

    def records(self) -> Iterator[Record]:
        """Each record, in the file's order."""
        return (Record._make(fields) for packed in self._packed_records() for fields in _RECORD.iter_unpack(packed))

    def events(self) -> Iterator[Event]:
        """Each decoded event, when it ends."""
        return map(_event, self._steps(_native.kdebug_next_event))

    def logs(self) -> Iterator[Log]:
        """Each os_log message. The whole trace is read first, since their texts may come last."""
        steps = self._steps(_native.kdebug_next_log)
        return (Log(ticks, _date(microseconds, west), *rest) for ticks, microseconds, west, *rest in steps)

    def columns(self) -> Columns:
        """All records as NumPy arrays, named as in `tickscope dump PATH events`."""
        from . import _columns

        records = bytearray()
        for packed in self._packed_records():
            records += packed
        return _columns.from_kevents(records)

    def batches(self, rows: int = 65536) -> Iterator[Columns]:
        """The rows of columns(), so many at a time."""
        from . import _columns

        count = whole_number("rows", rows, 1, 63)
        return _columns.in_batches(map(_columns.from_kevents, self._packed_records()), count)

    def document(self, name: Document) -> Any:
        """What the command `tickscope kdebug NAME` prints as JSON."""
        pieces: list[bytes] = []
        kind = choose("name", name, _DOCUMENTS)
        _native.kdebug_report(self._take(), kind, pieces)
        return _rows.document(pieces)

    def name_of(self, debugid: int) -> str | None:
        return _native.kdebug_name_of(self._open_pass(), debugid)

    def process_of(self, tid: int) -> tuple[int, str | None]:
        """The pid and name, as far as the pass knows them; (-1, None) if it does not."""
        return _native.kdebug_process_of(self._open_pass(), tid)

    def nanoseconds(self, ticks: int) -> int | None:
        """None if the trace does not tell the length of a tick."""
        return _native.kdebug_nanoseconds(self._open_pass(), whole_number("ticks", ticks, 0, 64))

    def wall_time(self, timestamp: int) -> datetime | None:
        """In UTC. None if the trace has no date."""
        microseconds = _native.kdebug_wall_time(self._open_pass(), whole_number("timestamp", timestamp, 0, 64))
        return None if microseconds is None else _date(microseconds)

    def _open_pass(self) -> object:
        if self._pass is None:
            raise ArgumentError("the reader is closed")
        return self._pass

    def _take(self) -> _native.Pass:
        step = (self._open_pass(), self._hooks)
        if self._used:
            raise ArgumentError("this reader's one pass is taken; open the trace again")
        self._used = True
        return step

    def _steps(self, function: Callable[[_native.Pass], Any], end: object = None) -> Iterator[Any]:
        return iter(partial(function, self._take()), end)

    def _packed_records(self) -> Iterator[bytes]:
        return self._steps(_native.kdebug_next_records, b"")


def _record(packed: bytes) -> Record:
    return Record._make(_RECORD.unpack(packed))


def _frames(stack: list[tuple[int, bytes | None, int, bool]]) -> list[Frame]:
    return [
        Frame(address, UUID(bytes=image), offset, in_kernel) if image else Frame(address, None, None, in_kernel)
        for address, image, offset, in_kernel in stack
    ]


def _event(step: tuple[Any, ...]) -> Event:
    timestamp, tid, pid, process, text, first, last, stack = step
    frames = None if stack is None else _frames(stack[0])
    return Event(timestamp, tid, pid, process, text, _record(first), last and _record(last), frames)


open = Reader
