"""A trace of any kind."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import IO, TYPE_CHECKING, Any, Literal

from . import _native, _rows, kdebug
from ._arguments import (
    PATH_TYPES,
    Numbers,
    OnProgress,
    OnWarning,
    Path,
    Paths,
    Processes,
    Row,
    Time,
    Timebase,
    checked_timebase,
    choose,
    encoded,
    encoded_paths,
    encoded_processes,
    packed_numbers,
    time_text,
    whole_number,
)
from ._job import Job, Post
from .errors import ArgumentError, _warn
from .table import Table

if TYPE_CHECKING:
    from ._columns import Columns

Kind = Literal["gpu", "kdebug", "aie"]

# The numbers are those of the C API's enums.
_RULES = {None: 0, "0.1.6": 1, "0.1.7": 2}
_STACKS = {None: 0, "samples": 1, "cpu-trace": 2}
_AIE_GROUPS = {None: 0, "layer": 0, "run": 1}
_AIE_RUNS_ONLY = 2
_EVENT_GROUPS = {None: None, "slot": None, "function": "function", "instruction": "instruction"}

_GPU_GROUPS = {
    None: "instruction",
    "instruction": "instruction",
    "line": "line",
    "function": "function",
    "loop": "loop",
    "kernel": "kernel",
}
_KDEBUG_GROUPS = {None: "system_calls", "system_call": "system_calls", "process": "processes", "thread": "threads"}
_PROFILE_GROUPS = {None: "function", "function": "function", "line": "line", "image": "image", "thread": "thread"}
_TITLES = {"gpu": "AMD GPU thread traces", "kdebug": "Apple traces", "aie": "AMD NPU traces"}


class Trace:
    """The file or folder at `path`, or the NPU results at several paths.

    The options are the flags of the command line. Each method reads the trace anew, and any number may run at once.
    Warnings go to `on_warning`, by default Python's `warnings`. `on_progress` gets bytes done and in all. An exception
    in either, or Ctrl+C, cancels the read.
    """

    kind: Kind

    def __init__(
        self,
        path: Paths,
        *,
        threads: int | None = None,
        on_warning: OnWarning | None = None,
        on_progress: OnProgress | None = None,
        dispatch: Numbers = None,
        kernel: str | None = None,
        code_objects: Paths = (),
        listing: Paths = (),
        rules: Literal["0.1.6", "0.1.7"] | None = None,
        llvm: Path | None = None,
        chip: str | None = None,
        codes: Path | None = None,
        timebase: Timebase = None,
        run: int | None = None,
        symbols: Paths = (),
        ct: Path | None = None,
        elf: Path | None = None,
        clock_mhz: float | None = None,
        stream_bits: int | None = None,
        design: Path | None = None,
        agent: Numbers = None,
        process: Processes = None,
        engine: Numbers = None,
    ) -> None:
        dispatches, folders, listings = (
            packed_numbers("dispatch", dispatch),
            *map(encoded_paths, (code_objects, listing)),
        )
        agents, engines = packed_numbers("agent", agent), packed_numbers("engine", engine)
        processes = encoded_processes(process)
        picks = {"dispatch": dispatch, "agent": agent, "process": process, "engine": engine}
        for name, packed in zip(picks, (dispatches, agents, processes, engines)):
            if picks[name] is not None and not packed:
                raise ArgumentError(f"{name} is empty; None selects all")
        if clock_mhz is not None and not 0 < clock_mhz < float("inf"):
            raise ArgumentError(f"clock_mhz takes a number above 0, not {clock_mhz}")
        symbol_paths = encoded_paths(symbols)
        self._paths, self._codes, self._timebase, self._run_number = encoded_paths(path), codes, timebase, run
        self._stream_bits = 0 if stream_bits is None else whole_number("stream_bits", stream_bits, 1, 32)
        self._on_warning, self._on_progress = on_warning or _warn, on_progress
        self._options = (
            0 if threads is None else whole_number("threads", threads, 1, 10),
            *(dispatches, encoded(kernel), folders, listings, choose("rules", rules, _RULES)),
            *(*map(encoded, (llvm, chip, codes, ct, elf)), clock_mhz or 0.0),
            *(0 if run is None else whole_number("run", run, 1, 32), symbol_paths, checked_timebase(timebase)),
            encoded(design),
            *(agents, processes, engines),
        )
        # The library runs one read of a handle at a time, so reads that overlap get a handle each.
        self._idle_handles: list[object] | None = []
        self._is_recording = False  # its tables are those of Instruments
        self._is_event_trace = False  # of an NPU, and not the results of CT scripts
        self._run(self._learn_kind)
        gpu = {"kernel": kernel, "rules": rules, "llvm": llvm, "chip": chip}
        self._check_apply("gpu", **picks, **gpu, code_objects=folders or None, listing=listings or None)
        self._check_apply("kdebug", codes=codes, timebase=timebase, run=run, symbols=symbol_paths or None)
        self._check_apply("aie", ct=ct, elf=elf, clock_mhz=clock_mhz, stream_bits=stream_bits, design=design)
        if self._is_event_trace and stream_bits is not None:
            raise ArgumentError("stream_bits is for the results of CT scripts, and this is an event trace")
        if not self._is_event_trace and design is not None:
            raise ArgumentError("design is for event traces, and these are the results of CT scripts")

    def __repr__(self) -> str:
        return f"<tickscope.Trace {self.kind} {', '.join(repr(os.fsdecode(path)) for path in self._paths)}>"

    def __enter__(self) -> Trace:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Frees the trace. Results stay valid, and reads that have begun go on."""
        self._idle_handles = None

    def info(self) -> Row:
        """What `tickscope info --format json` prints."""
        if self.kind == "kdebug" or self._is_event_trace:
            return self._document(_native.report, "info", None)
        if self.kind == "aie":
            return self._document(_native.aie_report, _AIE_RUNS_ONLY, self._stream_bits)
        return self._document(_native.gpu_document, "info")

    def report(self, by: str | None = None) -> Row:
        """What `tickscope stats --format json` prints: all of stats(), with the totals and what could not be placed."""
        if self.kind == "kdebug":
            return self._apple_report(by)
        if self._is_event_trace:
            return self._document(_native.report, "stats", choose("by", by, _EVENT_GROUPS))
        if self.kind == "aie":
            return self._document(_native.aie_report, choose("by", by, _AIE_GROUPS), self._stream_bits)
        if by == "kernel":
            return self._document(_native.report, "stats", by)
        return self._document(_native.gpu_document, choose("by", by, _GPU_GROUPS))

    def stats(self, by: str | None = None) -> list[Row]:
        """Where the time went, as flat rows. The first of each kind's choices is the default.

        Thread traces: by "instruction", "line", "function" or "loop", for each dispatch; or by "kernel", over all.
        Instruments recordings: by "function", "line", "image" or "thread".
        Raw Apple traces: by "system_call", "process" or "thread"; and their samples by "function", "line" or "image".
        NPU results: by "layer", with medians over the runs, or by "run", with each run's own layers.
        NPU event traces: by "slot"; and what event-PC mode recorded by "function" or "instruction".
        """
        report = self.report(by)
        if self.kind == "kdebug":
            return list(report["rows"] if "by" in report else report[_KDEBUG_GROUPS[by]])
        if self._is_event_trace:
            return _rows.of_activity(report, "rows")
        if by == "kernel":
            return [_rows.flattened(kernel) for kernel in report["kernels"]]
        return _rows.of_layers(report) if self.kind == "aie" else _rows.of_dispatches(report, "rows")

    def explain(self) -> Row:
        """What `tickscope explain --format json` prints: the budget, loops, waits, barriers, findings and more."""
        if self.kind == "gpu":
            return self._document(_native.gpu_document, "explain")
        if self._stream_bits:
            raise ArgumentError("explain assumes the usual width of a stream, so it takes no stream_bits")
        return self._document(_native.report, "explain", None)

    def findings(self) -> list[Row]:
        """What to look at first in the trace or in each of its dispatches, as flat rows, the most promising first."""
        if self.kind == "kdebug" or self._is_event_trace:
            return _rows.of_activity(self.explain(), "findings")
        if self.kind == "aie":
            return _rows.of_programs(self.explain(), "findings")
        return _rows.of_dispatches(self.explain(), "findings")

    def loops(self) -> list[Row]:
        """The same as stats(by="loop")."""
        self._need_gpu("loops")
        return self.stats("loop")

    def columns(self, table: str | None = None) -> Columns:
        """A table of `tickscope dump` as NumPy arrays.

        The default is the kind's main table: "records", "events", "time-profile", "deltas" or "spans".
        """
        from . import _columns

        if self._is_main(table, "gpu"):
            return _columns.from_gpu_records(list(self._read(_native.gpu_records)))
        if self._is_main(table, "kdebug"):
            return self._kdebug_reader().columns()
        return _columns.joined(self._parsed(table))

    def batches(self, table: str | None = None, rows: int = 65536) -> Iterator[Columns]:
        """The rows of columns(), so many at a time.

        A thread trace's "records" come as they are decoded: each wave's in order, mixed with those of other waves.
        """
        from . import _columns

        if self._is_main(table, "kdebug"):
            return self._kdebug_reader().batches(rows)
        return _columns.in_batches(self._chunks(table), whole_number("rows", rows, 1, 63))

    def table(self, name: str | None = None) -> Table:
        """The rows of batches() as an Arrow stream. Each use reads the trace anew, and memory stays flat."""
        from . import _columns  # noqa: F401  # it says how to get NumPy

        return Table(lambda: self._chunks(name))

    def stats_table(self, by: str | None = None) -> Table:
        """The rows of stats() as an Arrow table, with null for None and JSON text for a list. It reads them now."""
        columns = self._stats_columns(by)
        return Table(lambda: [columns])

    def export(
        self,
        output: Path | IO[bytes],
        format: Literal["perfetto", "sqlite", "rcv", "folded"],
        *,
        start: Time = None,
        end: Time = None,
        stacks: Literal["samples", "cpu-trace"] | None = None,
    ) -> None:
        """As `tickscope export`, whose --from and --to are `start` and `end`.

        A path is written whole or not at all. "perfetto" and "folded" also go to a binary file object.
        """
        self._check_apply("kdebug", stacks=stacks)
        options = (str(format), time_text(start), time_text(end))
        options_of_kdebug = (choose("stacks", stacks, _STACKS), checked_timebase(self._timebase))
        if isinstance(output, PATH_TYPES):
            self._run(_native.export, encoded(output), *options, *options_of_kdebug)
        else:
            output.writelines(self._read(_native.export, None, *options, *options_of_kdebug))

    def _is_main(self, table: str | None, kind: Kind) -> bool:
        """The largest tables come in binary; the others as CSV."""
        if self.kind != kind or (table is None and self._is_recording):
            return False
        return table in (None, "records" if kind == "gpu" else "events")

    def _learn_kind(self, read: _native.Read) -> None:
        self._is_recording = self.kind == "kdebug" and _native.kdebug_is_recording(read)
        self._is_event_trace = self.kind == "aie" and _native.aie_is_event_trace(read)

    def _chunks(self, table: str | None) -> Iterator[Columns]:
        """At least one, so that an empty table has columns. For the largest tables, the first costs no read."""
        from . import _columns

        if self._is_main(table, "gpu"):
            records = (_columns.from_gpu_records([chunk]) for chunk in self._read(_native.gpu_records))
            return chain([_columns.from_gpu_records([])], records)
        if self._is_main(table, "kdebug"):
            return chain([_columns.from_kevents(b"")], self._kdebug_reader().batches())
        return self._parsed(table)

    def _stats_columns(self, by: str | None) -> Columns:
        from . import _stats_columns

        rows = self.stats(by)
        if self.kind == "gpu":
            return _stats_columns.of_rows(rows, f"gpu {by or 'instruction'}")
        if self.kind == "aie":
            return _stats_columns.of_rows(rows, f"events {by or 'slot'}" if self._is_event_trace else "layers")
        if self._is_recording or by not in _KDEBUG_GROUPS:
            return _stats_columns.of_rows(rows, f"profile {by or 'function'}")
        return _stats_columns.of_rows(rows, f"kdebug {by or 'system_call'}")

    def _parsed(self, table: str | None) -> Iterator[Columns]:
        from . import _columns

        if table != "timeline" and self._is_recording:
            return self._parsed_recording(table or "time-profile")
        main = "spans" if self._is_event_trace else "deltas"
        name = main if table is None else table
        # Apple traces have a table of calls too, with other types.
        layout = "kernel_calls" if self._is_event_trace and name == "calls" else name
        return _columns.from_csv(layout, self._read(_native.dump, name))

    def _parsed_recording(self, name: str) -> Iterator[Columns]:
        from . import _instruments

        columns = {table["name"].lower(): table["columns"] for table in self.info()["tables"]}
        # For a table that the run lacks, dump raises and names those that it has.
        return _instruments.from_csv(columns.get(name.lower(), []), self._read(_native.dump, name))

    def _apple_report(self, by: str | None) -> Row:
        if self._is_recording:
            return self._document(_native.report, "stats", choose("by", by, _PROFILE_GROUPS))
        choose("by", by, _PROFILE_GROUPS | _KDEBUG_GROUPS)
        return self._document(_native.report, "stats", None if by in _KDEBUG_GROUPS else by)

    def _check_apply(self, kind: Kind, **options: object) -> None:
        """An option of another kind would be ignored, and the caller would take the result for filtered."""
        for name, value in options.items():
            if value is not None and kind != self.kind:
                raise ArgumentError(f"{name} is for {_TITLES[kind]}, and this is not one")

    def _need_gpu(self, name: str) -> None:
        self._check_apply("gpu", **{name: True})

    def _handles(self) -> list[object]:
        if self._idle_handles is None:
            raise ArgumentError("the trace is closed")
        return self._idle_handles

    @contextmanager
    def _borrowed(self, idle: list[object], post: Post) -> Iterator[_native.Read]:
        try:
            handle = idle.pop()
        except IndexError:
            handle, kind = _native.open_trace(post, self._paths, *self._options)
            self.kind = kind
        try:
            yield handle, post
        finally:
            idle.append(handle)

    def _read(self, function: Callable[..., None], *arguments: object) -> Job:
        """A Trace among the arguments is read too."""
        idle = {trace: trace._handles() for trace in (self, *arguments) if isinstance(trace, Trace)}

        def work(post: Post) -> None:
            with ExitStack() as stack:
                reads = [
                    stack.enter_context(each._borrowed(idle[each], post)) if isinstance(each, Trace) else each
                    for each in (self, *arguments)
                ]
                function(*reads)

        return Job(work, self._on_warning, self._on_progress)

    def _run(self, function: Callable[..., None], *arguments: object) -> None:
        for _ in self._read(function, *arguments):
            pass

    def _document(self, function: Callable[..., None], *arguments: object) -> Row:
        return dict(_rows.document(self._read(function, *arguments)))

    def _kdebug_reader(self) -> kdebug.Reader:
        self._handles()
        hooks: dict[str, Any] = {"on_warning": self._on_warning, "on_progress": self._on_progress}
        return kdebug.Reader(self._paths[0], codes=self._codes, timebase=self._timebase, run=self._run_number, **hooks)


def diff(before: Trace | Path, after: Trace | Path, *later: Trace | Path) -> list[Row]:
    """The `kernels` of `tickscope diff --format json`: a row for each pair of dispatches of two thread traces.

    For Apple profiles, a flat row for each function; for NPU event traces, for each core; and for NPU results, for
    each layer. Those also have the verdict on the whole under "overall_".
    With `later` thread traces, a flat row for each version of each dispatch. The callbacks of `before` serve all.
    """
    first, *others = (each if isinstance(each, Trace) else Trace(each) for each in (before, after, *later))
    if first.kind == "kdebug":
        return _rows.of_profile_diff(first._document(_native.compare, *others))
    if first.kind == "aie":
        return _rows.of_npu_diff(first._document(_native.compare, *others))
    for trace in (first, *others):
        trace._need_gpu("diff")
    if later:
        return _rows.of_versions(first._document(_native.compare, *others))
    return _rows.of_diff(first._document(_native.gpu_diff, *others))
