"""The flat rows of stats() as typed columns.

JSON has no types, and a table needs the same ones whatever its values are, also with no rows. So they are listed here.
A member that is not listed still becomes a column; if it is a number, a real one.
"""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from ._arguments import Row
from ._columns import Columns

import numpy as np  # isort: skip  # _columns says how to get it

if TYPE_CHECKING:
    from numpy.typing import NDArray

TEXT, FLAG, INTEGER, UNSIGNED, REAL = "O", "?", "i8", "u8", "f8"


def typed(dtype: str, names: str, prefix: str = "") -> dict[str, str]:
    return {prefix + name: dtype for name in names.split()}


DISPATCH = {"dispatch": UNSIGNED, "process": TEXT, "kernel": TEXT, "synthetic": FLAG}
CODE = typed(UNSIGNED, "code_object vaddr")
LINE = {"file": TEXT, "line": INTEGER}
TOTALS = typed(INTEGER, "hits latency stall idle")
# These stay plain arrays, so that in pandas they have the types of the records that they are joined with.
NEVER_NULL = {"dispatch", "synthetic", *CODE, *TOTALS}
LOOP = {
    **typed(INTEGER, "loop parent depth"),
    "main": FLAG,
    **CODE,
    "instruction": TEXT,
    **LINE,
    **typed(UNSIGNED, "first_vaddr last_vaddr"),
    **typed(INTEGER, "waves entries iterations instructions cycles"),
    **typed(REAL, "share cycles_per_iteration"),
    **typed(INTEGER, "min p10 median p90 max"),
    "stddev": REAL,
    **typed(INTEGER, "matrix_instructions unknown_matrix_instructions matrix_cycles"),
    **typed(REAL, "mfma_efficiency_per_wave mfma_efficiency_per_simd"),
    **typed(TEXT, "bound_by verdict"),
    **typed(REAL, "matrix vector lds memory scalar", "least_cycles_"),
    **typed(REAL, "matrix vector lds memory scalar other", "mix_"),
    **typed(REAL, "waves_per_simd waves_per_cu flops_per_iteration bytes_per_iteration stored_bytes_per_iteration"),
    **typed(REAL, "flops_per_wave_iteration bytes_per_wave_iteration bytes_per_cu_cycle hbm_bytes_per_cu_cycle"),
    **typed(REAL, "bytes_in_flight in_flight_share"),
    **typed(INTEGER, "matrix vector memory scalar", "causes_issue_"),
    **typed(INTEGER, "matrix vector memory lds scalar", "causes_stall_"),
    **typed(INTEGER, "memory lds scalar other", "causes_wait_"),
    **typed(INTEGER, "barrier nop sleep branch gap launch exit", "causes_"),
    **typed(INTEGER, "se cu simd slot begin end", "typical_"),
    **typed(TEXT, "outlier_iterations outlier_waves"),
}
PROCESS = {"pid": INTEGER, "process": TEXT}
CPU_TIME = typed(INTEGER, "switches ticks time_ns idle_ns")
WEIGHTS = typed(INTEGER, "own total")
TILE = {"synthetic": FLAG, "tile_type": TEXT, "column": INTEGER, "row": INTEGER}
SLOT = {"slot": INTEGER, "event": TEXT}
ADDRESS = {**TILE, "address": UNSIGNED, "function": TEXT, **SLOT, "cycles": INTEGER}

LAYOUTS = {
    "gpu instruction": {**DISPATCH, **CODE, **typed(TEXT, "function instruction source"), **TOTALS, **LINE},
    "gpu line": {**DISPATCH, **LINE, **TOTALS},
    "gpu function": {**DISPATCH, **CODE, **typed(TEXT, "function symbol"), **TOTALS},
    "gpu loop": {**DISPATCH, **LOOP},
    "gpu kernel": {
        "kernel": TEXT,
        **typed(FLAG, "with_other_kernels synthetic"),
        **typed(INTEGER, "dispatches timed_dispatches ranks sizes cycles min p10 median p90 max"),
        "share": REAL,
        **typed(TEXT, "bound_by typical_folder typical_process"),
        **typed(UNSIGNED, "typical_agent typical_dispatch"),
        "typical_cycles": INTEGER,
        **typed(TEXT, "slow_ranks slow_dispatches"),
    },
    "kdebug system_call": {
        **typed(TEXT, "name family"),
        **typed(INTEGER, "count errors unfinished ticks time_ns longest_ns"),
    },
    "kdebug process": {**PROCESS, **CPU_TIME},
    "kdebug thread": {"tid": UNSIGNED, "name": TEXT, **PROCESS, **CPU_TIME},
    "profile function": {**typed(TEXT, "function image"), **WEIGHTS},
    "profile line": {**LINE, **typed(TEXT, "function image"), **WEIGHTS},
    "profile image": {"image": TEXT, **WEIGHTS},
    "profile thread": {"tid": UNSIGNED, "thread": TEXT, **PROCESS, **WEIGHTS},
    "events slot": {
        **TILE,
        **SLOT,
        **typed(TEXT, "port direction"),
        "cycles": INTEGER,
        "share": REAL,
        **typed(INTEGER, "spans cycles_in_calls"),
    },
    "events function": ADDRESS,
    "events instruction": ADDRESS,
    # Which counters follow depends on the script.
    "layers": {
        "program": INTEGER,
        **typed(TEXT, "kernel run"),
        "layer": INTEGER,
        "name": TEXT,
        **typed(INTEGER, "id runs"),
        **typed(REAL, "time_us min_time_us max_time_us deviation_us"),
        **typed(TEXT, "outliers verdict reason"),
        **typed(FLAG, "synthetic guessed"),
    },
}


def type_of_value(value: object) -> str:
    if isinstance(value, bool):
        return FLAG
    return REAL if isinstance(value, (int, float)) else TEXT


def column_of(name: str, values: list[Any], dtype: str) -> NDArray[Any]:
    """None is masked."""
    missing = [value is None for value in values]
    filled: list[Any]
    if dtype == TEXT:
        filled = [value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) for value in values]
    else:
        filled = [value or 0 for value in values]
    if dtype in (INTEGER, UNSIGNED) and any(isinstance(value, float) for value in filled):
        dtype = REAL  # NumPy would drop the fraction without a word
    if name in NEVER_NULL and not any(missing):
        return np.array(filled, dtype)
    column: NDArray[Any] = np.ma.MaskedArray(np.array(filled, dtype), missing)  # type: ignore[no-untyped-call]
    return column


def of_rows(rows: list[Row], layout: str) -> Columns:
    types = dict(LAYOUTS.get(layout, {}))
    for row in rows:
        for name, value in row.items():
            if name not in types and value is not None:
                types[name] = type_of_value(value)
    return Columns({name: column_of(name, [row.get(name) for row in rows], dtype) for name, dtype in types.items()})
