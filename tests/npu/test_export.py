"""Each format of NPU results, against `aie report`."""

import pytest

from export_support import check_manual, export, folded, perfetto, sqlite
from gpu.capture import put
from npu.writer import Instance, Sample, build_elf, fill, layers, to_json
from npu.writer.demo import RUNS, write_demo
from support import PROGRAM, tickscope
from viewer_client import viewer


@pytest.fixture
def small(tmp_path):
    """Two layers of 1,250 and 2,500 ticks, which are 1 and 2 microseconds. Every counter rises by 500 in each."""
    folder = tmp_path / "in"
    put(folder / "a.elf", build_elf([Instance({0: layers("a.asm", ["=conv;1", "pool 2", None])})], columns=1))
    put(
        folder / "xrt.ini", "[AIE_dtrace_settings]\ntile_based_interface_tile_metrics=all:detailed_ddr_read_bandwidth:0"
    )
    script = (
        folder / tickscope("aie", "ct", "a.elf", "--ini", "xrt.ini", "--slot", 1, "-o", ".", cwd=folder).out.strip()
    )
    values = fill(script.read_text(), lambda _uc, index: Sample(1250 * (index + 1), lambda _counter: 500))
    put(folder / "dtrace_dump_ctx_1_run_0_2026-01-01_12-00-00-000000.json", to_json(values))
    return folder


def test_perfetto_by_hand(small):
    trace = perfetto(small)
    first, second = trace.of("layer")
    assert [(x.name, x.duration) for x in (first, second)] == [("=conv;1", 1000), ("pool 2", 2000)]
    assert first.track.path == ("NPU runs (assumed 1250 MHz and 64 bits)", "uC 0")
    assert trace.shown(*trace.tops, "Tracks")[:3] == ["Runs", "uC 0", "Column 0"]
    start = first.time
    assert trace.counter("Column 0", "read") == [(start, 4), (start + 1000, 0), (start + 1000, 2), (start + 3000, 0)]
    assert trace.counter("read starvation")[0] == (start, 40)


def test_sqlite_by_hand_and_as_the_manual_says(small):
    ask = sqlite(small)
    assert ask("SELECT position, duration, read_bytes, read_gb_per_second, write_bytes FROM layers") == [
        (0, 1000, 4000, 4, None),
        (1, 2000, 4000, 2, None),
    ]
    assert check_manual(ask, "NPU results") == [
        [("pool 2", 2000, 0), ("=conv;1", 1000, 0)],
        [("=conv;1", 0, 0.4), ("pool 2", 0, 0.2)],
    ]


def test_folded_names_cannot_be_taken_for_frames_or_weights(small):
    assert {stack[1:]: weight for stack, weight in folded(small).items()} == {("=conv,1",): 1000, ("pool_2",): 2000}
    assert sum(folded(small, "--clock-mhz", 2500).values()) == 1500


def test_a_range(small):
    start = sqlite(small)("SELECT time FROM layers")[1][0]
    assert [x.name for x in perfetto(small, "--from", f"{start}ns").of("layer")] == ["pool 2"]
    assert sqlite(small, "--from", 0, "--to", f"{start}ns")("SELECT count(*), max(duration) FROM intervals") == [
        (1, 1000)
    ]
    assert "such as 250us" in export(small, "folded", "-", "--from", 250, status=2).err


def test_the_demo_agrees_with_the_report(tmp_path):
    write_demo(folder := tmp_path / "in", PROGRAM)
    rows = [row for row in tickscope("aie", "report", folder, "--per-run", "--format", "csv").rows if row["time_us"]]
    ask = sqlite(folder)
    assert ask("SELECT r.name, l.name, l.duration, verdict FROM layers l JOIN runs r ON r.id = run ORDER BY l.id") == [
        (row["run"], row["name"], round(1000 * float(row["time_us"])), row["verdict"]) for row in rows
    ]
    assert ask("SELECT sum(duration) FROM layers") == [(sum(folded(folder).values()),)]
    trace = perfetto(folder)
    assert "synthetic" in trace.tops[0] and len(trace.of("run")) == RUNS and trace.of("run")[-1].name.endswith("failed")
    assert [(len(trace.of("layer")),)] == ask("SELECT count(*) FROM intervals")


def test_the_viewer_and_the_timeline_show_the_same_runs_and_layers(tmp_path):
    write_demo(folder := tmp_path / "in", PROGRAM)
    trace = perfetto(folder)
    exported = [(x.track.path[-1], x.time, x.duration, x.name) for x in trace.of("run") + trace.of("layer")]
    with viewer(folder) as client:
        tracks = [track for track in client.tracks() if track["name"] == "Runs" or track["name"].startswith("uC")]
        shown = [(t["name"], x["start"], x["duration"], x["title"]) for t in tracks for x in client.slices(t)]
    assert len(shown) > 2 * RUNS
    assert sorted(shown) == sorted(exported)
