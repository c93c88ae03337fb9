"""Many captures as one lazy Dask DataFrame, with a task for each dispatch.

>>> records = tickscope.dask.read_table("runs/*")
>>> records.groupby("kernel").stall.sum().compute()
"""

from __future__ import annotations

from typing import Any

try:
    import dask.dataframe
    import pyarrow  # noqa: F401
    from dask.dataframe.utils import clear_known_categories
except ImportError as error:
    raise ImportError('tickscope.dask needs Dask and PyArrow: pip install "dask[dataframe]"') from error

from .._arguments import Numbers, Paths, Processes
from ..errors import ArgumentError
from . import _partitions, _plan
from ._problems import CaptureWarning

__all__ = ["CaptureWarning", "read_stats", "read_table"]


def read_table(
    paths: Paths,
    table: str | None = None,
    *,
    dispatch: Numbers = None,
    agent: Numbers = None,
    process: Processes = None,
    strict: bool = False,
    **options: Any,
) -> dask.dataframe.DataFrame:
    """A table of `tickscope dump`, from paths or glob patterns that every worker can read.

    `options` are those of tickscope.open(). What cannot be read gives a CaptureWarning in the caller's process, and the
    rest goes on. With `strict`, the warning is raised instead.
    """
    request = _plan.Request(False, table, _plan.portable_options(options), strict)
    return _frame(paths, request, _plan.Picks.of(dispatch, agent, process))


def read_stats(
    paths: Paths,
    by: str | None = None,
    *,
    dispatch: Numbers = None,
    agent: Numbers = None,
    process: Processes = None,
    strict: bool = False,
    **options: Any,
) -> dask.dataframe.DataFrame:
    """The rows of Trace.stats_table(by) for each dispatch. The other arguments are those of read_table()."""
    if by == "kernel":
        raise ArgumentError('a task sees only one dispatch; take by="function", and group the rows by their kernel')
    request = _plan.Request(True, by, _plan.portable_options(options), strict)
    return _frame(paths, request, _plan.Picks.of(dispatch, agent, process))


def _frame(paths: Paths, request: _plan.Request, picks: _plan.Picks) -> dask.dataframe.DataFrame:
    tasks = _plan.plan(paths, request, picks)
    layout = _partitions.find_layout(tasks, request)
    meta = clear_known_categories(_partitions.empty_partition(layout, layout.names))
    return dask.dataframe.from_map(
        _partitions.read_partition, tasks, args=[request, layout], meta=meta, label="tickscope", enforce_metadata=False
    )
