"""Runs a read of a trace on a thread of its own.

The library pushes its results from several threads. This turns them into an iterator, keeps the user's callbacks on the
user's thread, and lets Ctrl+C through at once.
"""

from __future__ import annotations

import atexit
import threading
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from ._arguments import OnProgress, OnWarning
from .errors import TraceWarning

Post = Callable[[str, Any], bool]
OUTPUTS_AHEAD = 2

running: set[Job] = set()


class Job:
    """Iterating starts `work`, and yields what it posts as "output". Leaving the loop early cancels it."""

    def __init__(self, work: Callable[[Post], object], on_warning: OnWarning, on_progress: OnProgress | None) -> None:
        self._work, self._on_warning, self._on_progress = work, on_warning, on_progress
        self._messages: deque[tuple[str, Any]] = deque()
        self._changed = threading.Condition()
        self._cancelled = False

    def __iter__(self) -> Iterator[Any]:
        # A daemon, or an iterator that is left half used would keep the program from ending.
        self._thread = threading.Thread(target=self._run, name="tickscope", daemon=True)
        try:
            self._thread.start()
            while True:
                kind, value = self._next_message()
                if kind == "output":
                    yield value
                elif kind == "end":
                    return
        except GeneratorExit:
            self._cancel()  # without waiting: the garbage collector can get here on the job's own threads
            raise
        except BaseException:
            self.stop()  # so a cancelled export has removed its files when the exception arrives
            raise

    def stop(self) -> None:
        self._cancel()
        if self._thread.is_alive():
            self._thread.join()

    def _cancel(self) -> None:
        with self._changed:
            self._cancelled = True
            self._changed.notify_all()

    def _next_message(self) -> tuple[str, Any]:
        with self._changed:
            self._changed.wait_for(lambda: self._messages)
        kind, value = self._messages[0]
        if kind == "warning":
            self._on_warning(TraceWarning(*value))
        elif kind == "progress" and self._on_progress:
            self._on_progress(*value)
        elif kind == "failure":
            raise value
        with self._changed:
            self._changed.notify_all()
            return self._messages.popleft()

    def _post(self, kind: str, value: Any) -> bool:
        if not self._cancelled and (kind != "progress" or self._on_progress):
            # A callback may raise, and then the work must not have gone on.
            ahead = 0 if kind in ("warning", "progress") else OUTPUTS_AHEAD
            with self._changed:
                self._messages.append((kind, value))
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._cancelled or len(self._messages) <= ahead)
        return not self._cancelled

    def _run(self) -> None:
        running.add(self)
        try:
            self._work(self._post)
            self._post("end", None)
        except BaseException as error:
            self._post("failure", error)
        finally:
            running.discard(self)


@atexit.register
def stop_all() -> None:
    for job in list(running):
        job.stop()
