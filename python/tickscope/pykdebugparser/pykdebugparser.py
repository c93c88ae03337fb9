"""The parser."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime, timezone, tzinfo
from functools import lru_cache, partial
from itertools import compress
from types import MappingProxyType
from typing import Any

from .. import _native
from ..kdebug import Frame as NativeFrame
from ..kdebug import Reader, Stream, _frames
from .callstacks_parser import Callstack, Frame
from .highlight import _styled, highlight
from .kevent import _RECORD, Kevent, _kevent, from_kd_buf
from .line_filter import LineFilter, emphasize
from .os_log_event import OsLogEvent, _events_in
from .trace_codes import _listed
from .traces_parser import Trace

__all__ = ["PyKdebugParser"]

_FUNCTIONS = ("NONE", "START", "END", "ALL")
_REMEMBERED = 4096
_GREEN, _MAGENTA = 32, 35


def _label(tid: int, pid: int, process: str | None) -> str:
    return f"Error: tid {tid}" if process is None else f"{process}({pid})"


def _date_column(date: datetime) -> str:
    return date.replace(tzinfo=None).isoformat(" ", "microseconds") + " "


def _date_of(
    origin: int, origin_microseconds: float, numerator: int, denominator: int, zone: tzinfo, ticks: int
) -> datetime:
    # In floating point, to round as pykdebugparser does.
    microseconds = origin_microseconds + (ticks - origin) * numerator / (1000 * denominator)
    return datetime.fromtimestamp(microseconds / 10**6, zone)


def _dated(clock: Callable[[int], datetime], ticks: int) -> str:
    return _date_column(clock(ticks))


def _trace(text: str, first: bytes, last: bytes | None) -> Trace:
    records = [first] if last is None or last == first else [first, last]
    return Trace([from_kd_buf(record) for record in records], text)


def _words(stack: tuple[list[Any], Any]) -> list[NativeFrame]:
    """pykdebugparser lists the link register as if it were the outermost frame."""
    frames, link_register = stack
    return _frames([*frames, link_register] if link_register else frames)


class PyKdebugParser:
    """Set the attributes, then iterate over a generator. Each line comes as soon as its records have arrived.

    Setting any other attribute raises AttributeError, since it would have no effect.
    """

    def __init__(self) -> None:
        self.filter_tid: int | None = None
        self.filter_process: str | None = None
        self.filter_class: Iterable[int] | None = []
        self.filter_subclass: Iterable[int] | None = []
        self.filter_eventid: Iterable[int] | None = set()
        self.line_filter: LineFilter | None = None
        # As --all of the command line. pykdebugparser has no such attribute.
        self.all = False
        # It asks for memory that does not grow with the trace, which every pass has anyway.
        self.live = False
        self.show_timestamp = self.show_name = self.show_func_qual = self.show_process = self.show_args = True
        self.show_tid = False
        self.color = True
        # With all five, ticks become dates.
        self.numer: int | None = None
        self.denom: int | None = None
        self.mach_absolute_time: int | None = None
        self.usecs_since_epoch: float | None = None
        self.timezone: tzinfo | None = None
        self._pids: dict[int, int] = {}
        self._names: dict[int, str] = {}
        self._honoured = frozenset(vars(self))

    def __setattr__(self, name: str, value: object) -> None:
        # A subclass may have attributes of its own.
        is_complete = type(self) is PyKdebugParser and "_honoured" in vars(self)
        if is_complete and name not in self._honoured and not callable(getattr(self, name, None)):
            raise AttributeError(f"setting {name} would have no effect on Tickscope's PyKdebugParser")
        super().__setattr__(name, value)

    @property
    def threads_pids(self) -> Mapping[int, int]:
        """Of the threads whose objects have been handed out."""
        return MappingProxyType(self._pids)

    @property
    def pids_names(self) -> Mapping[int, str]:
        return MappingProxyType(self._names)

    def kevents(self, kdebug: Stream) -> Iterator[Kevent]:
        reader, last_tid = self._open(kdebug, None), None
        for packed in reader._packed_records():
            for timestamp, data, tid, debugid in _RECORD.iter_unpack(packed):
                if tid != last_tid:
                    self._remember(tid, *reader.process_of(tid))
                    last_tid = tid
                yield _kevent(timestamp, data, tid, debugid)

    def traces(self, kdebug: Stream, trace_codes: Mapping[int, str] | None = None) -> Iterator[Trace]:
        for _, tid, pid, process, text, first, last, _ in self._events(kdebug):
            self._remember(tid, pid, process)
            yield _trace(text, first, last)

    def callstacks(self, kdebug: Stream, trace_codes: Mapping[int, str] | None = None) -> Iterator[Callstack]:
        for timestamp, tid, pid, process, _, _, _, stack in self._events(kdebug):
            if stack is not None:
                self._remember(tid, pid, process)
                yield Callstack(timestamp, tid, [Frame(*frame[:3]) for frame in _words(stack)])

    def os_log_events(self, kdebug: Stream) -> Iterator[OsLogEvent]:
        for event in _events_in(Reader(kdebug).document("chunks")):
            is_of_process = self.filter_process in (None, event.process, str(event.process_identifier))
            if is_of_process and self.filter_tid in (None, event.thread_identifier):
                yield event

    def dict_traces(self, kdebug: Stream, trace_codes: Mapping[int, str] | None = None) -> Iterator[dict[str, Any]]:
        """The events of formatted_traces(), as trace_dict() gives them."""
        prefix = self._prefix()
        for timestamp, tid, pid, process, text, first, last, _ in self._events(kdebug):
            if not self.line_filter or self.line_filter.keep(prefix(timestamp, tid, pid, process) + text):
                yield self._as_dict(_trace(text, first, last), None if process is None else pid, process, trace_codes)

    def trace_dict(self, trace: Trace, trace_codes: Mapping[int, str] | None = None) -> dict[str, Any]:
        """An event of traces(), ready for JSON."""
        pid = self._pids.get(trace.ktraces[0].tid)
        return self._as_dict(trace, pid, None if pid is None else self._names[pid], trace_codes)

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
        prefix, line_filter = self._prefix(), self.line_filter or None
        for timestamp, tid, pid, process, text, _, _, _ in self._events(kdebug):
            columns = prefix(timestamp, tid, pid, process)
            if line_filter is not None and not line_filter.keep(columns + text):
                continue
            if not self.color:
                yield columns + text
            elif line_filter is None:
                yield columns + highlight(text)
            else:
                yield emphasize(columns + highlight(text), line_filter.spans(columns + text))

    def formatted_callstacks(self, kdebug: Stream, trace_codes: Mapping[int, str] | None = None) -> Iterator[str]:
        prefix = self._prefix()
        for timestamp, tid, pid, process, _, _, _, stack in self._events(kdebug):
            if stack is not None:
                lines = [
                    " " * depth + (f"{frame.uuid}:{frame.offset:#018x}" if frame.uuid else f"{frame.address:#018x}")
                    for depth, frame in enumerate(_words(stack))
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
        return Reader(
            stream,
            all=self.all,
            tid=self.filter_tid,
            process=process,
            classes=self.filter_class,
            subclasses=self.filter_subclass,
            event_ids=self.filter_eventid,
        )

    def _remember(self, tid: int, pid: int, process: str | None) -> None:
        if process is not None:
            self._pids[tid], self._names[pid] = pid, process

    def _as_dict(
        self, trace: Trace, pid: int | None, process: str | None, trace_codes: Mapping[int, str] | None
    ) -> dict[str, Any]:
        first, *rest = trace.ktraces
        clock = self._clock()
        names = _listed() if trace_codes is None else trace_codes
        return {
            "timestamp": first.timestamp,
            "time": clock(first.timestamp).isoformat() if clock else None,
            "tid": first.tid,
            "pid": pid,
            "process": process or "",
            "event": names.get(first.eventid, hex(first.eventid)),
            "fields": {"arguments": list(first.values), "results": list(rest[0].values) if rest else None},
            "text": trace.text,
        }

    def _events(self, stream: Stream) -> Iterator[tuple[Any, ...]]:
        return self._open(stream, self.filter_process)._steps(_native.kdebug_next_event)

    def _clock(self) -> Callable[[int], datetime] | None:
        numerator, denominator, zone = self.numer, self.denom, self.timezone
        origin, origin_microseconds = self.mach_absolute_time, self.usecs_since_epoch
        if numerator is None or denominator is None or origin is None or origin_microseconds is None or zone is None:
            return None
        return partial(_date_of, origin, origin_microseconds, numerator, denominator, zone)

    def _time_column(self) -> Callable[[int], str]:
        clock = self._clock()
        if not self.show_timestamp:
            return lambda _: ""
        if clock is None:
            return "{} ".format
        return partial(_dated, clock)

    def _prefix(self) -> Callable[[int, int, int, str | None], str]:
        time_column = self._time_column()

        @lru_cache(_REMEMBERED)
        def thread_columns(tid: int, pid: int, process: str | None) -> str:
            return f"{tid:11} " * self.show_tid + f"{_label(tid, pid, process):34}" * self.show_process

        return lambda timestamp, tid, pid, process: time_column(timestamp) + thread_columns(tid, pid, process)
