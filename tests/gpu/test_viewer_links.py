"""A row of a report leads to what it names, also on a shifted engine and under an event limit."""

import re

import pytest

from gpu.timed import ADD, LOAD, MFMA, looped, put_timed
from gpu.writer import write_demo
from support import CORPUS, needs_code_objects, needs_corpus, tickscope
from viewer_client import viewer

CAUSES = 3


def linked_blocks(client, *sections):
    blocks = [block for section in sections for block in client.ask("report", section=section, allRows=True)["blocks"]]
    return [block for block in blocks if "place" in block.get("link", {})]


def check_named_places(path):
    """Gives the engines that were named."""
    with viewer(path) as client:
        groups = {track["id"]: track["group"] for track in client.tracks()}
        blocks = linked_blocks(client, "iteration", "barriers")
    engines = set()
    for block in blocks:
        if named := re.search(r"SE (\d+) (\w+ \d+) SIMD .* from cycle ([\d,]+)", block["text"]):
            place = block["link"]["place"]
            # The place of a wait at a barrier begins with the first arrival.
            arrives = re.match(r"\+([\d,]+)", block["text"])
            begin = place["from"] + (int(arrives[1].replace(",", "")) if arrives else 0)
            assert named[3] == f"{begin:,}"
            assert groups[place["track"]].startswith(f"Engine {named[1]}, {named[2]}")
            engines.add(int(named[1]))
    return engines


@pytest.mark.parametrize("chip", ["gfx950", "gfx1201"])
def test_a_place_is_named_as_on_the_timeline(tmp_path, chip):
    write_demo(tmp_path, chip=chip, iterations=6)
    assert check_named_places(tmp_path) == {0, 1}


@needs_code_objects
def test_a_place_of_a_real_gemm_is_named_as_on_the_timeline():
    path = CORPUS / "att/gfx950-mxfp4-gemm"
    assert check_named_places(path) == {0, 2}
    assert "SE 2 CU 0 SIMD 3 slot 1, from cycle 310,900" in tickscope("explain", path, "--show", "barriers").out


def test_the_rows_of_the_matrix_pipe_lead_to_where_it_was_idle(tmp_path):
    # The longest stall comes before the first matrix instruction, and so in no bubble.
    kernel = looped(f"{LOAD} ! stall=[900, 40, 200, 80][n]\n{MFMA}\n{ADD}", trips=4)
    with viewer(put_timed(tmp_path, kernel)) as client:
        blocks = linked_blocks(client, "matrix")
        for name in "stalled at a memory instruction", "global_load_dword":
            (place,) = [block["link"]["place"] for block in blocks if name in block["text"]]
            middle = (place["from"] + place["to"]) // 2
            assert client.ask("hit", track=place["track"], level=0, time=middle, reach=0)["slice"]["stall"] == 200


def test_under_an_event_limit_nothing_leads_past_what_is_loaded(tmp_path):
    kernel = looped(f"{LOAD} ! stall=400 if n == 8 else 8\n{MFMA} ! stall=100 if n == 1 else 0\n{ADD}")
    with viewer(put_timed(tmp_path, kernel), "--max-events", 12) as client:
        status = client.ask("status")
        assert (status["coverage"], status["isAnalysed"]) == ("part", False)
        assert status["title"].startswith("Dispatch 1")
        client.ask("analyse")
        assert client.wait()["isAnalysed"]
        (lane,) = client.tracks("lane")
        ends = [max(each["start"] + each["duration"] for each in client.slices(lane, level)) for level in (0, CAUSES)]
        places = [block["link"]["place"] for block in linked_blocks(client, "stalls", "iteration", "budget")]
        stalls = client.ask("report", section="stalls")["blocks"]
        (slot,) = client.ask("iteration")["after"]["slots"]
    assert ends[1] == ends[0]
    assert places and all(place["to"] <= ends[0] for place in places)
    assert next(block["link"] for block in stalls if "global_load" in block["text"]).keys() == {"label"}
    assert "track" not in slot


def test_a_limit_that_is_not_reached_leaves_the_whole(tmp_path):
    with viewer(put_timed(tmp_path, looped(ADD)), "--max-events", 1000) as client:
        assert client.ask("status")["coverage"] == "whole"


@needs_corpus
def test_real_pc_samples_are_not_taken_for_executions():
    with viewer(CORPUS / "rocprofv3/pc-sampling-no-waves") as client:
        assert client.ask("status")["coverage"] == "samples"
