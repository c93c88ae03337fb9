"""The typical iteration that the viewer draws, against planned cycles and against `dump` and `explain`."""

import json
from collections import Counter

import pytest

from gpu.timed import ADD, LOAD, MFMA, WMMA, Wave, explained, looped, put_timed, times
from gpu.two_versions import comparing, put_versions
from support import CORPUS, needs_code_objects, tickscope
from viewer_client import viewer

WAIT = "s_waitcnt vmcnt(0)"


def pass_of(trace, **members):
    with viewer(trace) as client:
        return client.ask("iteration", **members)["after"]


def steps_of(drawn, slot):
    (steps,) = (each["steps"] for each in drawn["slots"] if each["slot"] == slot)
    return [step | drawn["instructions"][str(step["row"])] for step in steps]


def test_a_pass_has_the_waves_of_one_simd_and_its_matrix_pipe(tmp_path):
    # Only the third iteration of the first wave has the median length.
    stalls = "[[100, 120, 200, 300, 320], [104, 124, 304, 324, 108], [112, 116, 308, 312, 316]][wave][n]"
    kernel = looped(f"{MFMA}\n{MFMA}\n{LOAD}\n{WAIT} ! stall={stalls}", 5)
    drawn = pass_of(put_timed(tmp_path, kernel, [Wave(), Wave(slot=1, begin=300), Wave(simd=1)]))
    facts = ("simd", "slot", "number", "waveIterations", "iterations", "begin", "cycles", "executed", "isSynthetic")
    assert [drawn[fact] for fact in facts] == ["SE 0 CU 1 SIMD 0", 0, 3, 5, 15, 356, 216, 5, True]
    assert [each["slot"] for each in drawn["slots"]] == [0, 1]
    own = steps_of(drawn, 0)
    assert [(step["start"], step["stall"], step["issue"], step["style"]) for step in own] == [
        *[(0, 0, 4, "MFMA"), (4, 0, 4, "MFMA"), (8, 0, 4, "VMEM")],
        *[(12, 200, 0, "IMMED"), (212, 0, 4, "JUMP")],
    ]
    assert (own[3]["cause"], own[3]["producer"]) == ("waiting for vector memory", own[2]["row"])
    assert steps_of(drawn, 1)[0]["start"] == 316 - 356  # its wait began before the pass
    busy = [(each["from"], each["to"], each["slot"]) for each in drawn["pipe"] if "idleCause" not in each]
    assert busy == [(0, 16, 0), (16, 32, 0), (68, 84, 1), (84, 100, 1), (208, 224, 1)]
    assert drawn["matrixBusy"] == 4 * 16 + 8


def test_a_branch_that_is_not_taken_has_its_own_style(tmp_path):
    kernel = looped(f"s_cbranch_scc0 over ! taken=n % 2 == wave\n{ADD}\nover:\n{ADD} ! stall=100 - 4 * (n % 2 != wave)")
    drawn = pass_of(put_timed(tmp_path, kernel, [Wave(), Wave(slot=1)]))
    assert {steps_of(drawn, slot)[0]["style"] for slot in (0, 1)} == {"JUMP", "NEXT"}


def test_one_wave_of_rdna_with_and_without_matrix_instructions(tmp_path):
    with_matrix = pass_of(put_timed(tmp_path / "a", looped(f"{WMMA}\n{ADD} ! stall=40"), chip="gfx1201"))
    assert (with_matrix["matrixBusy"], with_matrix["cycles"], len(with_matrix["slots"])) == (16, 43, 1)
    without = pass_of(put_timed(tmp_path / "b", looped(f"{ADD}\n{ADD} ! stall=40"), chip="gfx1201"))
    assert (without["pipe"], without["executed"]) == ([], 3)


def test_it_says_why_there_is_no_pass(tmp_path):
    assert pass_of(put_timed(tmp_path / "a", f"{ADD}\ns_endpgm"))["whyNot"].startswith("No wave ran a loop")
    with viewer(put_timed(tmp_path / "b", looped(ADD, 2, after=f"{ADD} ! stall=4000"))) as client:
        assert client.ask("iteration")["after"]["whyNot"].startswith("There is no main loop")
        assert client.ask("iteration", loop=0)["after"]["cycles"] == 8
        assert "does not exist" in client.ask("iteration", loop=1)["error"]
        assert client.ask("iteration", compares=True) == {}


def test_a_very_long_pass_is_sampled_but_its_figures_are_exact(tmp_path):
    inner = f"inner:\n{MFMA}\n{times(8, ADD)}\ns_cbranch_scc0 inner ! taken=(n + 1) % 1700 > 0"
    drawn = pass_of(put_timed(tmp_path, looped(f"{ADD}\n{inner}\n{LOAD}\n{WAIT} ! stall=22000", 2)), loop=0)
    assert (drawn["executed"], drawn["cycles"], drawn["matrixBusy"]) == (17004, 90012, 1700 * 16)
    steps, grain = steps_of(drawn, 0), drawn["grain"]
    assert grain == 46 and len(json.dumps(drawn)) < 400_000
    # Each stretch has the step that runs at its middle, and no other is sent.
    middles = [round((step["start"] + step["stall"] + step["issue"]) / grain + 1e-9) for step in steps]
    assert [round(step["start"] / grain + 1e-9) for step in steps] == [0, *middles[:-1]]
    assert len(set(middles)) == len(steps) and steps[-1]["stall"] == 22000


def test_a_baseline_gives_the_pass_of_the_loop_that_goes_with_the_chosen_one(tmp_path):
    before, after = put_versions(tmp_path)
    with comparing(before, after) as client:
        passes = [client.ask("iteration", compares=True, **loop) for loop in ({}, {"loop": 1})]
    assert [(each["before"]["cycles"], each["after"]["cycles"]) for each in passes] == [(336, 140), (20, 32)]
    assert all("track" not in slot for slot in passes[0]["before"]["slots"])
    assert all("label" not in each for each in passes[0]["before"]["instructions"].values())
    with comparing(after, before) as client:
        assert "No loop of the baseline" in client.ask("iteration", compares=True, loop=0)["before"]["whyNot"]


def check_against_records(drawn, typical, trace):
    """Each record that issues inside the pass is a step, with its instruction and its category."""
    place = [str(typical[key]) for key in ("se", "cu", "simd")]
    issues = {slot["slot"]: [] for slot in drawn["slots"]}
    for record in tickscope("dump", trace, "records").rows:
        issued = int(record["time"]) + int(record["stall"]) - typical["begin"]
        is_work = record["category"] not in ("IMMED", "MESSAGE")
        if is_work and [record[key] for key in ("se", "cu", "simd")] == place and 0 <= issued < drawn["cycles"]:
            issues[int(record["slot"])].append((issued, hex(int(record["vaddr"])), record["category"]))
    for slot, expected in issues.items():
        steps = [
            (step["start"] + step["stall"], step["address"], step["style"].replace("MFMA", "VALU"))
            for step in steps_of(drawn, slot)
            if step["style"].isupper() and step["style"] not in ("IMMED", "MESSAGE")
        ]
        assert [step for step in steps if 0 <= step[0] < drawn["cycles"]] == expected


def check_against_timeline(drawn, typical, client):
    """The matrix pipe's track has the same stretches, and each step's label is that of the slice at its time."""
    (lane,) = (track for track in client.tracks("lane") if track["id"] == drawn["slots"][0]["track"])
    name = f"SIMD {typical['simd']} matrix pipe"
    pipes = [track for track in client.tracks() if (track["name"], track["group"]) == (name, lane["group"])]
    for stretch in drawn["pipe"]:
        found = client.ask("hit", track=pipes[0]["id"], time=drawn["begin"] + stretch["from"] + 0.5)["slice"]
        assert (found["start"] - drawn["begin"], found["duration"]) == (
            stretch["from"],
            stretch["to"] - stretch["from"],
        )
        assert found["title"].endswith(stretch.get("idleCause", "busy"))
    for step in steps_of(drawn, drawn["slots"][0]["slot"])[::10]:
        start = {"from": {"start": drawn["begin"] + step["start"] + max(step["stall"] + step["issue"], 1) - 1}}
        found = client.ask("find", label=step["label"], track=lane["id"], backwards=True, **start)["slice"]
        assert found["start"] <= drawn["begin"] + step["start"] + step["stall"] <= found["start"] + found["duration"]


@needs_code_objects
@pytest.mark.parametrize(
    ("case", "slots", "matrix_busy"),
    [("gfx950-mxfp4-gemm", 2, 1024), ("gfx950-mxfp4-pingpong", 2, 1024), ("gfx1200-gemm", 4, 0)],
)
def test_real_passes_agree_with_the_commands_and_the_timeline(case, slots, matrix_busy):
    trace = CORPUS / "att" / case
    (loop,) = (loop for loop in explained(trace)["loops"] if loop["main"])
    typical = loop["typical"]
    with viewer(trace) as client:
        drawn = client.ask("iteration")["after"]
        check_against_timeline(drawn, typical, client)
    assert [drawn[key] for key in ("cycles", "p10", "p90", "iterations", "slot")] == [
        *[loop[key] for key in ("median", "p10", "p90", "iterations")],
        typical["slot"],
    ]
    assert (len(drawn["slots"]), drawn["matrixBusy"]) == (slots, matrix_busy)
    own = Counter(step["style"] for step in steps_of(drawn, typical["slot"]))
    assert (own["MFMA"], own["LDS"], own.total()) == (loop["mix"]["matrix"], loop["mix"]["lds"], drawn["executed"])
    check_against_records(drawn, typical, trace)
