"""What the lanes are coloured by: categories with barriers apart, and the causes of the budget."""

from collections import Counter
from itertools import pairwise

import pytest

from gpu.timed import ADD, LOAD, MFMA, put_timed
from gpu.writer import write_demo
from support import CORPUS, needs_corpus, tickscope
from viewer_client import viewer

WAVES, CAUSES = 2, 3


def check_against_budget(path):
    budget = tickscope("explain", path, "--format", "json").json["dispatches"][0]["budget"]
    drawn = Counter()
    with viewer(path) as client:
        names = [style["name"] for style in client.ask("status")["styles"]]
        for lane in client.tracks("lane"):
            parts = list(client.slices(lane, CAUSES))
            assert all(one["start"] + one["duration"] <= after["start"] for one, after in pairwise(parts))
            assert all(part["title"] == names[part["style"]] for part in parts)
            for part in parts:
                drawn[part["title"]] += part["duration"]
    labels = names[names.index("issuing matrix instructions") :]
    assert drawn == {label: row["cycles"] for label, row in zip(labels, budget, strict=False) if row["cycles"]}
    assert drawn.most_common(1)[0][0] in tickscope("explain", path).out
    assert len(drawn) >= 8


@pytest.mark.parametrize("chip", ["gfx950", "gfx1201"])
def test_the_causes_add_up_to_the_budget(tmp_path, chip):
    write_demo(tmp_path, chip=chip, iterations=2, engines=1)
    check_against_budget(tmp_path)


@needs_corpus
@pytest.mark.parametrize("name", ["rocprofv3/mi350-attention-4-waves"])
def test_the_causes_of_a_real_capture_add_up_to_the_budget(name):
    check_against_budget(CORPUS / name)


def test_a_cause_names_its_instruction_and_a_barrier_has_its_own_style(tmp_path):
    kernel = f"{MFMA}\n{LOAD} ! stall=12\ns_waitcnt vmcnt(0) ! stall=200\ns_barrier ! stall=40\n{ADD}\ns_endpgm"
    with viewer(put_timed(tmp_path, kernel)) as client:
        [lane] = client.tracks("lane")
        names = [style["name"] for style in client.ask("status")["styles"]]
        categories = [names[each["style"]] for each in client.slices(lane)]
        parts = {part["title"]: part for part in client.slices(lane, CAUSES)}
        [occupancy] = [track for track in client.tracks("counter") if track["group"] == "Occupancy"]
        assert occupancy["highest"] == next(client.slices(occupancy))["facts"][0][1] == "1 wave"
    assert categories[2:5] == ["IMMED", "barrier", "VALU"]
    assert parts["stalled at a memory instruction"]["duration"] == 12
    wait = dict(parts["waiting for vector memory"]["facts"])
    assert "s_waitcnt" in wait["at"] and "global_load_dword" in wait["waiting for"]
    assert "s_barrier" in dict(parts["waiting at a barrier"]["facts"])["at"]
