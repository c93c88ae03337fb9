"""Picking ranks and engines of a synthetic run, and summing it up by kernel."""

import pytest

import tickscope
from gpu.capture import put_capture, put_stream
from gpu.runs import Job, put_run


def test_process_agent_and_engine_pick(tmp_path):
    for process, agent in [("12", 7), ("123", 7), ("123", 8)]:
        put_capture(tmp_path, prefix=process, agent=agent)
    put_stream(tmp_path, prefix="123", agent=8, engine=1)

    def picked(**options):
        found = tickscope.open(tmp_path, **options).info()["dispatches"]
        return [(each["process"], each["agent"], each["engines"]) for each in found]

    assert picked(process="12") == picked(process=12) == [("12", 7, 1)]
    assert picked(process=["123"], agent=[7, 8]) == [("123", 7, 1), ("123", 8, 2)]
    assert picked(engine=1) == [("123", 8, 1)]
    with pytest.raises(tickscope.InputError, match="The agents are: 7, 8"):
        picked(agent=9)
    with pytest.raises(tickscope.ArgumentError, match="process is empty"):
        picked(process=[])


def test_stats_by_kernel_has_a_row_for_each_kernel(tmp_path):
    put_run(tmp_path, lambda rank, number: Job("reduce") if number > 3 else Job().slowed(1 + rank), 2, 4)
    rows = tickscope.open(tmp_path).stats(by="kernel")
    assert [(row["kernel"], row["dispatches"], row["bound_by"]) for row in rows] == [
        ("gather", 6, "memory"),
        ("reduce", 2, "lds"),
    ]
    assert rows[0]["slow_ranks"][0]["process"] == "synthetic4101" and rows[0]["typical_process"] == "synthetic4100"
