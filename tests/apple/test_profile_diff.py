"""`diff` of Apple profiles. A count of n samples has the variance n, and the noise is 1.96 standard deviations."""

import math

import pytest

from apple.bundle_support import MAIN, MS, columns, profile, program, report, save_bundle, save_xml
from apple.support import save
from apple.writer import Recorder
from apple.writer.tables import Run, table
from support import tickscope


def run_of(duration=0, blocked=0, **counts):
    app = program()
    parts = [(count, MAIN, [app.at(name), app.at("main")]) for name, count in counts.items()]
    return Run([profile(*parts, (blocked, MAIN, [app.at("wait")], "Blocked"))], [app], duration=duration)


@pytest.fixture
def versions(tmp_path):
    def save_all(*runs):
        return [save_bundle(tmp_path, run, name=f"{number}.trace") for number, run in enumerate(runs)]

    return save_all


def test_by_function(versions):
    paths = versions(run_of(steady=300, grows=100, goes=30), run_of(grows=300, steady=310, comes=2))
    diff = report("diff", *paths)
    assert columns([diff], "verdict time_before time_after notes") == [("slower", 430 * MS, 612 * MS, [])]
    assert diff["time_change_percent"] == pytest.approx(100 * 182 / 430, rel=1e-4)
    assert diff["time_noise_percent"] == pytest.approx(100 * 1.96 * math.sqrt(430 + 612) / 430, rel=1e-4)
    assert [(row["function"], row["own"]["change"], row["own"]["verdict"]) for row in diff["functions"]] == [
        ("grows", 200 * MS, "slower"),
        ("goes", -30 * MS, "faster"),
        ("steady", 10 * MS, "same"),
        ("comes", 2 * MS, "same"),
        ("main", 0, "same"),
    ]
    assert diff["functions"][0]["own"]["noise"] == pytest.approx(1.96 * 20 * MS)
    assert diff["functions"][-1]["total"]["change"] == 182 * MS
    text = " ".join(tickscope("diff", *paths).out.split())
    assert "42.3% slower; the noise is 14.7%" in text and "+200.00 ms 39.20 ms 100.00 ms 300.00 ms grows" in text
    assert "steady" not in text and "(synthetic)" in text


@pytest.mark.parametrize(
    ("after", "limit", "verdict", "status"),
    [
        (457, 0, "same", 0),
        (458, 0, "slower", 1),
        (500, 24.9, "slower", 1),
        (500, 25, "slower", 0),
        (200, 0, "faster", 0),
    ],
)
def test_the_gate_needs_both_the_limit_and_the_noise_passed(versions, after, limit, verdict, status):
    paths = versions(run_of(work=400), run_of(work=after))
    assert report("diff", *paths)["verdict"] == verdict
    for form in ("text", "json"):
        tickscope("diff", *paths, "--fail-above", limit, "--format", form, status=status)


def test_waiting_is_no_cpu_time(versions):
    diff = report("diff", *versions(run_of(work=100), run_of(work=100, blocked=500)), "--fail-above", 0)
    assert columns([diff], "verdict time_after") == [("same", 100 * MS)]


def test_small_steps_add_up_across_versions(versions):
    paths = versions(*(run_of(work=count) for count in (400, 440, 480)))
    later = report("diff", *paths)["versions"][1:]
    assert [(row["since_previous"]["verdict"], row["since_first"]["verdict"]) for row in later] == [
        ("same", "same"),
        ("same", "slower"),
    ]
    assert "CPU time of 3 versions" in tickscope("diff", *paths, "--fail-above", 10, status=1).out


def test_what_the_verdict_rests_on_is_told(versions):
    notes = report("diff", *versions(run_of(100 * MS, a=50), run_of(200 * MS, b=50)))["notes"]
    assert len(notes) == 2 and "different programs" in notes[0] and "differ in length" in notes[1]


def test_code_without_names_is_compared_by_image(versions):
    app = program()
    paths = versions(*(Run([profile((50, MAIN, [app.start + offset]))], [app]) for offset in (0x10, 0x20)))
    (row,) = report("diff", *paths)["functions"]
    assert (row["function"], row["image"], row["own"]["change"]) == (None, "demo", 0)


def test_a_bundle_against_xml(tmp_path):
    diff = report("diff", save_bundle(tmp_path, run_of(a=50, b=9)), save_xml(tmp_path, run_of(a=50, b=9)))
    assert [row["own"]["change"] for row in diff["functions"]] == [0, 0, 0]


def raw(folder, count):
    recorder = Recorder()
    for _ in range(count):
        recorder.sample(70, [0x2000, 0x1000, 0x9999])
    return save(folder, recorder, f"{count}.ktrace")


def test_raw_traces(tmp_path):
    diff = report("diff", raw(tmp_path, 100), raw(tmp_path, 200))
    assert columns([diff], "unit verdict time_change_percent") == [("samples", "slower", 100)]
    assert any("how often they sampled" in note for note in diff["notes"])


def test_what_cannot_be_compared(tmp_path, versions):
    sampled, empty = versions(run_of(work=5), Run([table("syscall")]))
    assert "1.trace has no samples of running threads" in tickscope("diff", sampled, empty, status=1).err
    assert "counts ns and" in tickscope("diff", sampled, raw(tmp_path, 5), status=1).err
