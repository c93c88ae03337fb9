"""Brings what went wrong with a capture to the program that asked for it."""

from __future__ import annotations

import contextlib
import sys
from typing import Any

from ..errors import TraceWarning, _warn


class CaptureWarning(TraceWarning):
    """A TraceWarning that says where it arose. The code is "SKIPPED" if the frame has none of the rows from there.

    `dispatch` is None if it is about a whole capture.
    """

    def __init__(self, code: str, message: str, capture: str, dispatch: int | None = None) -> None:
        super().__init__(code, message)
        self.capture, self.dispatch = capture, dispatch

    def __reduce__(self) -> tuple[Any, ...]:
        return CaptureWarning, (self.code, self.message, self.capture, self.dispatch)

    def __str__(self) -> str:
        dispatch = "" if self.dispatch is None else f", dispatch {self.dispatch}"
        return f"{self.capture}{dispatch}: {super().__str__()}"


def is_on_worker() -> bool:
    if "distributed" not in sys.modules:
        return False
    try:
        sys.modules["distributed"].get_worker()
    except ValueError:
        return False
    return True


def report(warning: CaptureWarning, strict: bool) -> None:
    if strict:
        raise warning
    if not is_on_worker():
        _warn(warning)
        return
    import distributed

    # It goes to the clients ahead of the task's result, and is also given here. Workers inherit a filter such as
    # PYTHONWARNINGS=error, and then that must not end the task.
    with contextlib.suppress(CaptureWarning):
        distributed.warn(warning)
