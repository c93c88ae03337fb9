"""Picking ranks and engines of a synthetic run."""

import pytest
import tickscope

from gpu.capture import put_capture, put_stream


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
