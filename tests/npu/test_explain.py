"""`explain` and `diff` on synthetic results with planted causes and changes."""

import random
from datetime import datetime

import pytest

from npu.writer import Instance, Sample, build_elf, fill, layers, result_name, to_json
from support import tickscope
from viewer_client import viewer

ALL_SETS = "profile_runs=compute_io_bound"
COMPUTING = {"r": 0.1, "total": 1, "lock_stall": 0.1}
STARVED = {"r": 0.2, "memory_starvation": 0.6, "total": 1, "lock_stall": 0.8}
CRAMPED = {"r": 0.2, "stream_backpressure": 0.5, "total": 1, "lock_stall": 0.8}


def capture(folder, model, settings=ALL_SETS, scales=(1, 1, 1, 1), kernel="DPU", slot=0, fired=None):
    """`model` has each layer's ticks and shares by its name. There is a run for each scale of the ticks."""
    folder.mkdir(exist_ok=True)
    code = Instance({0: layers("a.asm", [*model, None])}, kernel=kernel)
    (folder / "a.elf").write_bytes(build_elf([code], columns=1))
    (folder / "xrt.ini").write_text(f"[AIE_dtrace_settings]\n{settings}\n")
    scripts = tickscope("aie", "ct", "a.elf", "--ini", "xrt.ini", "--slot", slot, "-o", ".", cwd=folder).out.split()
    for run, scale in enumerate(scales):

        def sample(_uc, index, scale=scale):
            ticks, shares = list(model.values())[index]
            ticks = round(ticks * scale)
            return Sample(ticks, lambda x: round(ticks * shares.get((x["event"], x["ch"]), shares.get(x["event"], 0))))

        values = fill((folder / scripts[run % len(scripts)]).read_text(), sample, fired=fired)
        (folder / f"{result_name(slot, 0, datetime(2026, 1, 1, 0, 0, run))}.json").write_text(to_json(values))
    return folder


def explain(folder):
    (program,) = tickscope("explain", folder, "--format", "json").json["programs"]
    return program


def test_findings_rank_by_time_and_the_model_gets_a_verdict(tmp_path):
    model = {"conv": (25_000, COMPUTING), "fc1": (25_000, STARVED), "turn": (12_500, CRAMPED), "fc2": (50_000, STARVED)}
    found = explain(capture(tmp_path, model))
    assert (found["verdict"], found["layer_time_us"], found["time_us"]) == ("DDR", 90, 90.16)
    assert [(x["verdict"], x["layers"], x["time_us"]) for x in found["bound_by"]] == [
        ("compute", 1, 20),
        ("DDR", 2, 60),
        ("on-chip memory", 1, 10),
    ]
    assert [(x["finding"], x["severity"], x["time_us"], x["wait_us"], x["layers"]) for x in found["findings"]] == [
        ("ddr_read_wait", "high", 60, 36, ["fc2", "fc1"]),
        ("compute", "medium", 20, None, ["conv"]),
        ("no_room_on_chip", "medium", 10, 5, ["turn"]),
    ]
    assert [x["name"] for x in found["layers"]] == ["fc2", "conv", "fc1", "turn"]
    text = " ".join(tickscope("explain", tmp_path, "--top", 1).out.split())
    assert "bound by DDR for 67%" in text and "Try: The ports have room" in text and "2. " not in text
    with viewer(tmp_path) as client:
        client.wait(lambda _status: client.ask("report", section="findings")["isAnalysed"])
        assert "1. Reads wait for DDR" in [
            block["text"] for block in client.ask("report", section="findings")["blocks"]
        ]


def test_no_majority_is_a_mixed_verdict(tmp_path):
    assert explain(capture(tmp_path, {"a": (9000, COMPUTING), "b": (9000, STARVED)}))["verdict"] == "mixed"


@pytest.mark.parametrize(("other", "is_advised"), [(0.1, True), (0.85, False)])
def test_an_idle_channel_beside_a_saturated_one(tmp_path, other, is_advised):
    model = {"copy": (10_000, {("r", 0): 0.9, ("r", 1): other})}
    (finding,) = explain(capture(tmp_path, model, ""))["findings"]
    assert finding["finding"] == "read_port_saturated"
    assert ("Channel 1 moves data only 10%" in finding["advice"]) == is_advised


@pytest.mark.parametrize(("share", "expected"), [(0.25, [("memory_tile_conflicts", 2)]), (0.02, [])])
def test_bank_conflicts(tmp_path, share, expected):
    found = explain(
        capture(tmp_path, {"a": (10_000, {"memory_conflict": share})}, "memory_tile_conflict_points={0,1:}")
    )
    assert [(x["finding"], x["wait_us"]) for x in found["findings"]] == expected and found["verdict"] == "unknown"


def test_time_outside_the_layers_and_slow_runs(tmp_path):
    short = explain(capture(tmp_path / "short", {"a": (300, {})}))
    assert [(x["finding"], x["time_us"], x["share"]) for x in short["findings"]] == [("outside_layers", 0.16, 0.4)]
    uneven = explain(capture(tmp_path / "uneven", {"a": (10_000, {})}, scales=(3, 1, 1, 1)))
    assert [(x["finding"], x["time_us"]) for x in uneven["findings"]] == [("unsteady_layers", 4)]


def test_each_setting_that_is_advised_closes_its_gap(tmp_path):
    model = {"a": (10_000, COMPUTING)}
    gaps = [gap for gap in explain(capture(tmp_path / "first", model, ""))["not_captured"] if gap["setting"]]
    assert len(gaps) == 6
    for number, gap in enumerate(gaps):
        settings = (
            gap["setting"] if gap["section"] == "AIE_dtrace_settings" else f"[{gap['section']}]\n{gap['setting']}"
        )
        left = explain(capture(tmp_path / str(number), model, settings))["not_captured"]
        assert gap["setting"] not in [x["setting"] for x in left]
    assert left == []


def test_a_run_that_stopped_is_explained_as_far_as_it_got(tmp_path):
    folder = capture(tmp_path, {"a": (10_000, STARVED), "b": (10_000, STARVED)}, fired=2)
    found = explain(folder)
    assert (found["time_us"], found["finished_runs"], [x["name"] for x in found["layers"]]) == (None, 0, ["a"])
    assert "No run finished" in tickscope("explain", folder).out
    assert "no kernel has a run that finished" in tickscope("diff", folder, folder, status=1).err


def timed(**ticks):
    return {name: (count, {}) for name, count in ticks.items()}


def diff(*arguments, status=0):
    return tickscope("diff", *arguments, "--format", "json", status=status).json


def test_diff_finds_the_layer_that_changed_and_gates(tmp_path):
    scales = (1, 1.002, 0.998, 1, 1)
    before = capture(tmp_path / "before", timed(a=49_900, b=49_900), "", scales)
    after = capture(tmp_path / "after", timed(a=49_900, b=59_900), "", scales)
    found = diff(before, after)
    assert (found["verdict"], found["time_change_percent"], found["time_before_us"]) == ("slower", 10, 80)
    assert [(x["name"], x["verdict"]) for x in found["programs"][0]["layers"]] == [("a", "same"), ("b", "slower")]
    assert diff(after, before, "--fail-above", 0)["verdict"] == "faster"
    assert "10.00% slower" in tickscope("diff", before, after, "--fail-above", 9, status=1).err
    assert "+8.00  +20.0%" in tickscope("diff", before, after, "--fail-above", 10).out


@pytest.mark.parametrize(("spread", "verdict"), [(0.001, "slower"), (0.05, "same")])
def test_the_noise_is_the_runs_spread(tmp_path, spread, verdict):
    scales = [1 + spread * step for step in (-2, -1, 0, 1, 2)]
    before, after = (capture(tmp_path / str(ticks), timed(a=ticks), "", scales) for ticks in (100_000, 103_000))
    assert diff(before, after, "--fail-above", 1, status=int(verdict == "slower"))["verdict"] == verdict


def test_a_cold_first_run_hides_no_change(tmp_path):
    before, after = (capture(tmp_path / str(x), timed(a=x), scales=(3, 1, 1.001, 1)) for x in (100_000, 105_000))
    assert diff(before, after)["verdict"] == "slower"


def test_runs_of_one_version_seldom_differ_beyond_the_noise(tmp_path):
    chance = random.Random(1)
    folders = [
        capture(tmp_path / str(i), timed(a=100_000), "", [chance.gauss(1, 0.03) for _ in range(4)]) for i in range(21)
    ]
    verdicts = [x["since_previous"]["verdict"] for x in diff(*folders)["versions"][1:]]
    assert len(verdicts) == 20 and verdicts.count("same") >= 18


def test_single_runs_say_that_their_noise_is_a_guess(tmp_path):
    before, after = (capture(tmp_path / str(ticks), timed(a=ticks), "", [1]) for ticks in (99_800, 119_800))
    found = diff(before, after)
    assert (found["verdict"], found["time_noise_percent"]) == ("slower", 1) and "guess" in found["notes"][0]


def test_layers_pair_by_name_and_kernels_by_theirs(tmp_path):
    before, after = tmp_path / "before", tmp_path / "after"
    capture(before, timed(a=1000, fused=2000, c=3000), kernel="one", slot=1)
    capture(before, timed(x=99_800), kernel="two", slot=2)
    capture(after, timed(x=89_800), kernel="two", slot=1)
    capture(after, timed(new=5100, c=3000, a=1000), kernel="one", slot=2)
    capture(after, timed(y=5000), kernel="three", slot=3)
    found = diff(before, after)
    programs = {x["kernel"]: x for x in found["programs"]}
    assert {name: x["verdict"] for name, x in programs.items()} == {
        "one:main": "slower",
        "two:main": "faster",
        "three:main": None,
    }
    assert [(x["name"], x["time_before_us"], x["time_after_us"]) for x in programs["one:main"]["layers"]] == [
        ("new", None, 4.08),
        ("c", 2.4, 2.4),
        ("a", 0.8, 0.8),
        ("fused", 1.6, None),
    ]
    gated = tickscope("diff", before, after, "--fail-above", 20, status=1)
    assert found["verdict"] == "faster" and "50.00% slower" in gated.err and "(gone)" in gated.out


def test_versions_gate_on_a_slow_drift(tmp_path):
    folders = [capture(tmp_path / str(ticks), timed(a=ticks - 200)) for ticks in (100_000, 102_000, 104_000)]
    versions = diff(*folders)["versions"]
    assert [(x["time_us"], x["since_first"] and x["since_first"]["time_change_percent"]) for x in versions] == [
        (80, None),
        (81.6, 2),
        (83.2, 4),
    ]
    gated = tickscope("diff", *folders, "--fail-above", 3, status=1)
    assert "NPU time of 3 versions" in gated.out and "4.00% slower" in gated.err
