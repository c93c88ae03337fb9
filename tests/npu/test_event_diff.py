"""Two builds compared by cycles per call, and the gate."""

from dataclasses import replace

import pytest

from support import PROGRAM, tickscope

from .event_support import CORE, LOCK, VECTOR, call, calls, prose, record, report, save
from .writer.demo import write_demo
from .writer.events import Activity


@pytest.fixture
def builds(tmp_path):
    """Gives a trace for each list of call lengths."""
    return lambda *versions: [record(tmp_path / str(number), calls(*each)) for number, each in enumerate(versions)]


def fails(traces, percent):
    return tickscope("diff", *traces, "--fail-above", percent, status=(0, 1)).status == 1


@pytest.mark.parametrize(
    ("after", "verdict", "percent", "headline"),
    [(1100, "slower", 10, "10.0% slower"), (800, "faster", -20, "20.0% faster"), (1004, "same", 0.4, "No change")],
)
def test_the_change_in_cycles_per_call(after, verdict, percent, headline, builds):
    traces = builds([1000] * 5, [after] * 9)
    result = report("diff", *traces)
    assert (result["verdict"], result["time_change_percent"]) == (verdict, pytest.approx(percent))
    assert (result["cycles_per_call_before"], result["cycles_per_call_after"]) == (1000, after)
    assert headline in prose(tickscope("diff", *traces)) and fails(traces, 0) == (verdict == "slower")


def test_the_gate_fails_only_above_its_limit(builds):
    traces = builds([1000] * 5, [1100] * 5)
    assert fails(traces, 9.9) and not fails(traces, 10.1)
    assert report("diff", *traces, "--fail-above", 5, status=1)["verdict"] == "slower"


def test_a_change_within_the_spread_of_the_calls_is_noise(builds):
    traces = builds([900, 1100] * 2, [950, 1150] * 2)
    result = report("diff", *traces)
    assert (result["verdict"], result["time_noise_percent"]) == ("same", pytest.approx(16.33, abs=0.01))
    assert not fails(traces, 0) and fails(builds([900, 1100] * 50, [950, 1150] * 50), 4)


def test_where_a_capture_is_cut_changes_nothing(builds):
    assert report("diff", *builds([100, 1000] * 9, [100] * 9 + [1000] * 2))["time_change_percent"] == 0


def test_each_group_is_compared_with_its_like(builds):
    traces = builds([100, 100, 100, 1000], [200, 900, 900])
    (core,) = report("diff", *traces)["cores"]
    assert [group["time_change_percent"] for group in core["groups"]] == [100, -10]
    assert (core["cycles_per_call_before"], core["cycles_per_call_after"]) == (325, 375)


def test_groups_that_do_not_pair_fall_back_to_the_means_and_say_so(builds):
    traces = builds([100, 1000] * 40, [700] * 80)
    (core,) = report("diff", *traces)["cores"]
    assert (core["groups"], core["cycles_per_call_before"], core["verdict"]) == ([], 550, "slower")
    assert "other groups than before" in prose(tickscope("diff", *traces))


def test_waiting_changes_the_period_and_not_the_call(tmp_path):
    waiting = Activity()
    for _ in range(4):
        call(waiting.hold(500, LOCK), 1000, VECTOR)
    (core,) = report("diff", record(tmp_path / "a", calls(*[1000] * 4)), record(tmp_path / "b", waiting))["cores"]
    assert [(core[side]["cycles_from_call_to_call"], core[side]["bound_by"]) for side in ("before", "after")] == [
        (1001, "compute"),
        (1501, "input or output"),
    ]
    assert core["verdict"] == "same"


def array(folder, lengths, shift=0, row=2):
    units = [replace(CORE, column=column, row=row) for column in range(len(lengths))]
    return save(folder, [(unit, calls(n, n).frames(unit)) for unit, n in zip(units, lengths, strict=True)], shift=shift)


def test_cores_pair_by_the_designs_columns_and_the_worst_decides(tmp_path):
    traces = array(tmp_path / "a", [1000, 2000, 3000]), array(tmp_path / "b", [500, 2200, 3000, 70], shift=1)
    result = report("diff", *traces)
    assert [(core["column"], core["time_change_percent"]) for core in result["cores"]] == [(1, -50), (2, 10), (3, 0)]
    assert (result["time_change_percent"], result["unpaired_cores"]) == (10, 1) and fails(traces, 5)


def test_a_single_core_may_move_and_several_may_not(tmp_path):
    assert fails([array(tmp_path / "a", [1000]), array(tmp_path / "b", [1100], row=4)], 5)
    traces = array(tmp_path / "c", [9, 9]), array(tmp_path / "d", [9, 9], row=4)
    assert "no core has kernel calls in both" in tickscope("diff", *traces, status=1).err


def test_small_steps_add_up_over_three_versions(builds):
    traces = builds([1000] * 3, [1040] * 3, [1080] * 3)
    versions = report("diff", *traces)["versions"]
    assert [each["since_first"] and each["since_first"]["time_change_percent"] for each in versions] == [None, 4, 8]
    assert fails(traces, 5) and not fails(traces[1:], 5) and "3 versions" in tickscope("diff", *traces).out


def test_what_cannot_be_compared_says_why(tmp_path):
    good = record(tmp_path / "good", calls(100))
    write_demo(tmp_path / "results", PROGRAM)
    for other, cause in [
        (record(tmp_path / "unmarked", Activity().hold(50, VECTOR)), "event0()"),
        (record(tmp_path / "unnamed", calls(100), design=False), "give --design"),
        (tmp_path / "results", "cannot be compared with the results"),
    ]:
        assert cause in tickscope("diff", good, other, status=(1, 2)).err
        assert cause in tickscope("diff", other, good, good, status=(1, 2)).err
