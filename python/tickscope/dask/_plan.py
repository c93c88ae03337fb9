"""Finds the dispatches of many captures, from the names of their files, and says how a worker opens each."""

from __future__ import annotations

import glob
import os
import pathlib
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from .. import _native
from .._arguments import Numbers, Paths, Processes, encoded_paths, encoded_processes, packed_numbers
from ..errors import ArgumentError, FileError, InputError, TraceWarning
from ..trace import Trace
from ._problems import CaptureWarning, report

PATH_OPTIONS = ("codes", "ct", "elf", "design")
PATH_LIST_OPTIONS = ("code_objects", "listing", "symbols")
REFUSED_OPTIONS = {
    "on_warning": "catch CaptureWarning with the warnings module",
    "on_progress": "Dask shows the progress of its tasks",
    "engine": "a task reads a whole dispatch, and the column se tells its engines apart",
}

# These names only choose the fastest way to open a dispatch. With other names, a task opens the path that was given.
STREAM_NAME = re.compile(r"(?:(.*)_)?(\d+)_shader_engine_\d+_(\d+)\.att(?:\.gz|\.zst)?", re.ASCII)
CODE_NAME = re.compile(r".*(_\d+\.out|\.hsaco|\.co)(\.gz|\.zst)?", re.IGNORECASE)
RESULTS_NAME = re.compile(r".*_results\.(db|json)", re.IGNORECASE)
LISTING_NAME = re.compile(r"(?:stats_)?ui_output_agent_(\d+)_dispatch_(\d+).*", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True)
class Request:
    """What all tasks share. `name` is a table, or what the statistics are by."""

    is_stats: bool
    name: str | None
    options: dict[str, Any]
    strict: bool


@dataclass(frozen=True)
class Dispatch:
    """`path` is the folder of its .att files, its ui_output folder or its stats CSV."""

    path: str
    process: str
    agent: int
    number: int
    size: int = field(compare=False)
    is_raw: bool = field(compare=False)


@dataclass(frozen=True)
class Task:
    """Opening `path` with `picks` gives `dispatch`. Only thread traces have dispatches; other traces are one task."""

    path: str
    dispatch: Dispatch | None = None
    picks: dict[str, Any] = field(default_factory=dict)

    def warning(self, code: str, message: str) -> CaptureWarning:
        if self.dispatch is None:
            return CaptureWarning(code, message, self.path)
        return CaptureWarning(code, message, self.dispatch.path, self.dispatch.number)


@dataclass(frozen=True)
class Picks:
    """A capture need not have all the dispatches and agents that are picked, so open() cannot apply those."""

    dispatches: frozenset[int] | None
    agents: frozenset[int] | None
    processes: tuple[bytes, ...] | None

    @staticmethod
    def of(dispatch: Numbers, agent: Numbers, process: Processes) -> Picks:
        dispatches = None if dispatch is None else frozenset(array("Q", packed_numbers("dispatch", dispatch)))
        agents = None if agent is None else frozenset(array("Q", packed_numbers("agent", agent)))
        return Picks(dispatches, agents, None if process is None else encoded_processes(process))

    def takes(self, dispatch: Dispatch) -> bool:
        has_number = self.dispatches is None or dispatch.number in self.dispatches
        return has_number and (self.agents is None or dispatch.agent in self.agents)


def absolute(path: bytes) -> str:
    """A worker has a working folder of its own. abspath() would get "link/.." wrong."""
    return str(pathlib.Path(os.fsdecode(path)).absolute())


def portable_options(options: dict[str, Any]) -> dict[str, Any]:
    """One thread, since Dask already runs a task on each processor."""
    portable: dict[str, Any] = {"threads": 1}
    for name, value in options.items():
        if value is None:
            continue
        if name in REFUSED_OPTIONS:
            raise ArgumentError(f"tickscope.dask takes no {name}: {REFUSED_OPTIONS[name]}")
        if name in PATH_LIST_OPTIONS:
            portable[name] = tuple(map(absolute, encoded_paths(value)))
        elif name in PATH_OPTIONS or (name == "llvm" and os.sep in os.fsdecode(value)):
            portable[name] = absolute(os.fsencode(value))
        else:
            portable[name] = value
    return portable


def expanded(paths: Paths) -> Iterator[str]:
    """A path that exists is no pattern. A pattern that matches nothing stays, and is then reported as missing."""
    for path in encoded_paths(paths):
        matches = [] if os.path.lexists(path) else sorted(glob.glob(path, recursive=True))
        yield from map(absolute, matches or [path])


def dispatches_of(trace: Trace) -> list[Dispatch]:
    return [
        Dispatch(os.fsdecode(path), os.fsdecode(process), agent, number, size, bool(is_raw))
        for path, process, agent, number, size, is_raw in trace._read(_native.gpu_dispatches)
    ]


class Shortcuts:
    """Opening a folder lists all below it. So a task opens only its dispatch, where that finds the same code."""

    def __init__(self, root: str, dispatches: list[Dispatch]) -> None:
        raw_folders = {os.path.normpath(dispatch.path) for dispatch in dispatches if dispatch.is_raw}
        self._streams: dict[tuple[str, str, int, int], str] = {}
        self._folders_with_code: set[str] = set()
        self._folders_with_listing: dict[tuple[int, int], set[str]] = {}  # by agent and dispatch
        folders_with_results: set[str] = set()
        for walked, subfolders, names in os.walk(root) if raw_folders else ():
            folder = os.path.normpath(walked)
            for name in subfolders + names:
                if listing := LISTING_NAME.fullmatch(name):
                    self._folders_with_listing.setdefault((int(listing[1]), int(listing[2])), set()).add(folder)
            for name in sorted(names):
                if stream := STREAM_NAME.fullmatch(name):
                    key = (folder, stream[1] or "", int(stream[2]), int(stream[3]))
                    self._streams.setdefault(key, os.path.join(walked, name))
                elif CODE_NAME.fullmatch(name):
                    self._folders_with_code.add(folder)
                elif RESULTS_NAME.fullmatch(name):
                    folders_with_results.add(folder)
        self._shares_files = not self._folders_with_code | folders_with_results <= raw_folders

    def _has_distant_listing(self, dispatch: Dispatch) -> bool:
        """Opening an .att file finds a listing only beside it, or up to two folders above."""
        folder = pathlib.PurePath(os.path.normpath(dispatch.path))
        near = {str(folder), str(folder.parent), str(folder.parent.parent)}
        return not self._folders_with_listing.get((dispatch.agent, dispatch.number), set()) <= near

    def stream_of(self, dispatch: Dispatch) -> str | None:
        """One .att file stands for its whole dispatch, with the code that lies beside it."""
        folder = os.path.normpath(dispatch.path)
        if self._shares_files or (self._folders_with_code and folder not in self._folders_with_code):
            return None
        if self._has_distant_listing(dispatch):
            return None
        return self._streams.get((folder, dispatch.process, dispatch.agent, dispatch.number))


def rank_folder(dispatch: Dispatch) -> str:
    return dispatch.path if dispatch.is_raw else os.path.dirname(dispatch.path)


def picks_for(dispatch: Dispatch, shared_folder: str) -> dict[str, Any]:
    """Two hosts can have the same process id, so the process is named with its folder."""
    folder = os.path.relpath(rank_folder(dispatch), shared_folder)
    process = "/".join(part for part in (folder, dispatch.process) if part not in ("", "."))
    return {"process": process, "agent": dispatch.agent, "dispatch": dispatch.number}


def tasks_of_dispatches(root: str, dispatches: list[Dispatch], request: Request) -> Iterator[Task]:
    shortcuts = Shortcuts(root, dispatches)
    shared_folder = os.path.commonpath([rank_folder(dispatch) for dispatch in dispatches])
    # The analysis of loops takes the chip from a results file, which lies outside a ui_output folder.
    needs_results = request.is_stats and request.name == "loop"
    for dispatch in dispatches:
        if not os.path.isdir(root):
            yield Task(root, dispatch)
        elif not dispatch.is_raw and not needs_results:
            yield Task(dispatch.path, dispatch)
        elif stream := shortcuts.stream_of(dispatch):
            yield Task(stream, dispatch)
        else:
            yield Task(root, dispatch, picks_for(dispatch, shared_folder))


def merged(dispatches: list[Dispatch]) -> list[Dispatch]:
    """Streams with unusual names can form several dispatches that no pick tells apart. Those share a task."""
    sizes: dict[Dispatch, int] = {}
    for dispatch in dispatches:
        sizes[dispatch] = sizes.get(dispatch, 0) + dispatch.size
    return [replace(dispatch, size=size) for dispatch, size in sizes.items()]


def tasks_of_capture(path: str, request: Request, picks: Picks, problems: list[CaptureWarning]) -> list[Task]:
    def note(warning: TraceWarning) -> None:
        problems.append(CaptureWarning(warning.code, warning.message, path))

    # Only a stream says which kernel ran, so that pick is left to the tasks.
    options: dict[str, Any] = request.options | {"kernel": None, "on_warning": note}
    with Trace(path, **options) as trace:
        if trace.kind != "gpu":
            trace._check_apply("gpu", dispatch=picks.dispatches, agent=picks.agents, process=picks.processes)
            return [Task(path)]
        dispatches = merged(dispatches_of(trace))
    picked = {dispatch for dispatch in dispatches if picks.takes(dispatch)}
    if picks.processes is not None:
        picked &= dispatches_of_processes(path, picks.processes)
    return [task for task in tasks_of_dispatches(path, dispatches, request) if task.dispatch in picked]


def dispatches_of_processes(path: str, processes: tuple[bytes, ...]) -> set[Dispatch]:
    found: set[Dispatch] = set()
    for process in processes:
        try:
            found.update(dispatches_of(Trace(path, process=os.fsdecode(process), on_warning=lambda warning: None)))
        except InputError:
            continue  # another capture may have this process
    return found


def identity(task: Task) -> object:
    """Patterns can overlap, and each .att file of a dispatch stands for all of it. No row may count twice."""
    if task.dispatch is None:
        return os.path.realpath(task.path)
    return replace(task.dispatch, path=os.path.realpath(task.dispatch.path))


def plan(paths: Paths, request: Request, picks: Picks) -> list[Task]:
    tasks: dict[object, Task] = {}
    problems: list[CaptureWarning] = []
    for path in dict.fromkeys(expanded(paths)):
        try:
            for task in tasks_of_capture(path, request, picks, problems):
                tasks.setdefault(identity(task), task)
        except (FileError, InputError) as error:
            problems.append(CaptureWarning("SKIPPED", str(error), path))
    for problem in problems:
        report(problem, request.strict)
    if not tasks:
        cause = problems[-1] if problems else "no dispatch is picked, or no path is given"
        raise InputError(f"there is nothing to read: {cause}")
    return list(tasks.values())
