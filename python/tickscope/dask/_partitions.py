"""What a task does: it reads one dispatch into a pandas DataFrame."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas
import pyarrow

from .. import _arrow
from .._columns import Columns, length_of
from ..errors import ArgumentError, FileError, InputError, TraceWarning
from ..trace import Trace
from ._plan import Request, Task, dispatches_of
from ._problems import report

# A categorical holds a long path or kernel name once, and not for each of a million rows.
LABELS_OF_DISPATCH = {
    "capture": "category",
    "process": "category",
    "agent": "uint64",
    "dispatch": "uint64",
    "kernel": "category",
    "synthetic": "bool",
}
LABELS_OF_TRACE = {"capture": "category"}
TEXT = pandas.StringDtype("pyarrow")
NULLABLE = {"int64": "Int64", "uint64": "UInt64", "float64": "Float64", "bool": "boolean"}
NO_KERNEL_MATCHES = "no kernel matches"


@dataclass(frozen=True)
class Layout:
    """The pandas types of the columns that say where a row is from, and of the others."""

    kind: str
    labels: dict[str, Any]
    values: dict[str, Any]

    @property
    def names(self) -> list[str]:
        return [*self.labels, *self.values]


def type_of(values: Any) -> Any:
    if values.dtype == object:
        return TEXT
    return NULLABLE[values.dtype.name] if isinstance(values, np.ma.MaskedArray) else values.dtype.name


def read_columns(trace: Trace, request: Request) -> Columns:
    return trace._stats_columns(request.name) if request.is_stats else trace.columns(request.name)


def sample_columns(trace: Trace, request: Request) -> Columns:
    return trace._stats_columns(request.name) if request.is_stats else next(trace._chunks(request.name))


def find_layout(tasks: list[Task], request: Request) -> Layout:
    """From the first trace, or its smallest dispatch, that can be read. Problems are left for the tasks to report."""
    ordered = sorted(tasks, key=lambda task: task.dispatch.size if task.dispatch else 0)
    first_kind = [task for task in ordered if (task.dispatch is None) == (tasks[0].dispatch is None)]
    options: dict[str, Any] = request.options | {"kernel": None, "on_warning": lambda warning: None}
    failure: Exception | None = None
    for task in first_kind:
        try:
            with Trace(task.path, **options, **task.picks) as trace:
                columns = sample_columns(trace, request)
        except (FileError, InputError, ArgumentError) as error:
            if isinstance(error, ArgumentError) and task.dispatch:
                raise  # each of the other dispatches would say the same
            failure = error
            continue
        labels = LABELS_OF_DISPATCH if task.dispatch else LABELS_OF_TRACE
        values = {name: type_of(column) for name, column in columns.items() if name not in labels}
        return Layout(trace.kind, labels, values)
    assert failure is not None
    raise failure


def repeated(value: Any, dtype: str, rows: int) -> Any:
    if dtype != "category":
        return np.full(rows, value, dtype)
    categories = pandas.Index([_arrow.valid_utf8(value).decode()] if rows else [], dtype=TEXT)
    return pandas.Categorical.from_codes(np.zeros(rows, "i1"), categories)


def converted(name: str, values: Any, dtype: Any) -> Any:
    if dtype == TEXT:
        table = pyarrow.RecordBatchReader.from_stream(Columns({name: values})).read_all()
        return TEXT.__from_arrow__(table.column(0))
    if not isinstance(values, np.ma.MaskedArray):
        return values
    column = pandas.array(values.data, dtype)
    column[values.mask] = pandas.NA
    return column


def empty_partition(layout: Layout, names: Sequence[str]) -> pandas.DataFrame:
    columns = {name: repeated(0, dtype, 0) for name, dtype in layout.labels.items()}
    columns |= {name: pandas.Series([], dtype=dtype) for name, dtype in layout.values.items()}
    return pandas.DataFrame(columns)[list(names)]


def labels_of(task: Task, trace: Trace, columns: Columns, names: Sequence[str]) -> dict[str, Any]:
    """A kernel that is not known is "", since grouping would drop the rows of a null."""
    dispatch = task.dispatch
    if dispatch is None:
        return {"capture": task.path}
    labels = {"capture": dispatch.path, "process": dispatch.process, "agent": dispatch.agent}
    labels["dispatch"] = dispatch.number
    if "kernel" in columns:
        kernels, synthetic = set(columns["kernel"].tolist()), bool(columns["synthetic"].any())
    elif "kernel" in names or "synthetic" in names:  # this takes a second pass over the streams
        summaries = trace.info()["dispatches"]
        kernels = {summary["kernel"] for summary in summaries}
        synthetic = any(summary["synthetic"] for summary in summaries)
    else:
        return labels
    kernel = kernels.pop() if len(kernels) == 1 else None
    return labels | {"kernel": kernel or "", "synthetic": synthetic}


def check_dispatch(task: Task, trace: Trace, problems: list[TraceWarning]) -> None:
    """The files may have changed since the plan was made."""
    assert task.dispatch is not None
    found = dispatches_of(trace)
    for other in found:
        if task.picks and other != task.dispatch:
            raise InputError(f"no option tells it from the dispatch in {other.path}; give their folders one by one")
    size = sum(dispatch.size for dispatch in found)
    if size < task.dispatch.size:
        problems.append(TraceWarning("DATA_LOST", f"its files have shrunk from {task.dispatch.size} to {size} bytes"))


def check_columns(columns: Columns, layout: Layout, request: Request, problems: list[TraceWarning]) -> None:
    """Statistics lack what was not measured. Tables of Instruments differ between its versions."""
    for name, dtype in layout.values.items():
        if name not in columns and not request.is_stats:
            raise InputError(f"its table lacks the column {name}, which the first capture's has")
        if name in columns and type_of(columns[name]) != dtype:
            raise InputError(f"its column {name} has another type than the first capture's")
    extra = [name for name in columns if name not in layout.names]
    if extra:
        message = f"these columns are left out, since the first capture lacks them: {', '.join(extra)}"
        problems.append(TraceWarning("COLUMNS_LEFT_OUT", message))


def partition_of(
    task: Task, request: Request, layout: Layout, names: Sequence[str], problems: list[TraceWarning]
) -> pandas.DataFrame:
    with Trace(task.path, **request.options, **task.picks, on_warning=problems.append) as trace:
        if trace.kind != layout.kind:
            raise InputError(f'it is a trace of the kind "{trace.kind}", and the first is "{layout.kind}"')
        if task.dispatch:
            check_dispatch(task, trace, problems)
        columns = read_columns(trace, request)
        rows = length_of(columns)
        if rows == 0:
            return empty_partition(layout, names)
        check_columns(columns, layout, request, problems)
        labels = labels_of(task, trace, columns, names)
    partition = {}
    for name in names:
        if name in layout.labels:
            partition[name] = repeated(labels[name], layout.labels[name], rows)
        elif name in columns:
            partition[name] = converted(name, columns.pop(name), layout.values[name])
        else:
            partition[name] = pandas.array([None] * rows, layout.values[name])
    return pandas.DataFrame(partition, index=pandas.RangeIndex(rows), copy=False)


def read_partition(
    task: Task, request: Request, layout: Layout, columns: Sequence[str] | None = None
) -> pandas.DataFrame:
    """Dask passes `columns` when a query needs only some."""
    names = layout.names if columns is None else columns
    problems: list[TraceWarning] = []
    try:
        partition = partition_of(task, request, layout, names, problems)
    except (FileError, InputError, ArgumentError) as error:
        if isinstance(error, ArgumentError) and task.dispatch and layout.kind == "gpu":
            raise  # all thread traces take the same arguments, so this is no fault of one capture
        partition = empty_partition(layout, names)
        if not str(error).startswith(NO_KERNEL_MATCHES):
            problems.append(TraceWarning("SKIPPED", str(error)))
    # Each pass over the streams warns anew.
    for code, message in dict.fromkeys((problem.code, problem.message) for problem in problems):
        report(task.warning(code, message), request.strict)
    return partition
