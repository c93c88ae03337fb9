"""`aie report`, `dump` and the viewer's model on synthetic results."""

import json
import re
import struct
from datetime import datetime

import pytest

from npu.writer import Instance, Sample, build_elf, fill, layers, result_name, to_json, to_python
from npu.writer.demo import write_demo
from support import PROGRAM, tickscope
from viewer_client import viewer

NAMES = ["conv", "=pool", "gemm", None]
CODE = Instance({0: layers("a.asm", NAMES), 1: layers("b.asm", NAMES)})


def steady(ticks=10_000, **shares):
    return lambda uc, index: Sample(ticks, lambda counter: round(ticks * shares.get(counter["event"], 0)))


class Folder:
    def __init__(self, path):
        self.path, self.runs = path, 0

    def add(self, layer, metrics="all:peak_read_bandwidth", core="off", code=CODE, form="json", **options):
        """Adds a run, and gives the path of its result."""
        (self.path / "a.elf").write_bytes(build_elf([code], columns=2))
        ini = f"[AIE_dtrace_settings]\ntile_based_interface_tile_metrics={metrics}\ntile_based_aie_metrics={core}\n"
        (self.path / "xrt.ini").write_text(ini)
        flags = ["--ini", "xrt.ini", "--run", self.runs, "-o", "."]
        self.script = self.path / tickscope("aie", "ct", "a.elf", *flags, cwd=self.path).out.strip()
        self.values = fill(self.script.read_text(), layer, **options)
        result = self.path / f"{result_name(0, self.runs, datetime(2026, 1, 1, 0, 0, self.runs))}.{form}"
        result.write_text(to_json(self.values) if form == "json" else to_python(self.values, self.script.read_text()))
        self.runs += 1
        return result

    def report(self, *flags, **options):
        return tickscope("aie", "report", self.path, "--format", "json", *flags, **options)

    def layers(self, *flags, **options):
        (program,) = self.report(*flags, **options).json["programs"]
        return program["layers"]


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.mark.parametrize("form", ["json", "py"])
@pytest.mark.parametrize("start", [1000, 2**32 - 15_000])
def test_bandwidth_across_a_wrap(folder, form, start):
    folder.add(steady(r=0.3, s=0.1), form=form, start=start)
    found = folder.layers()
    assert [layer["name"] for layer in found] == NAMES[:-1]
    for layer in found:
        assert (layer["time_us"], layer["write"], layer["core"]) == (8, None, None)
        assert layer["read"]["ch1"]["bytes"] == 2 * 3000 * 8
        total = layer["read"]["total"]
        assert (total["gb_per_second"], total["utilisation"], total["stalled"], total["lock"]) == (12, 0.75, 0.1, None)


def test_a_result_as_other_tools_save_it(folder):
    result = folder.add(steady(r=0.5))
    expected = folder.layers()
    result.write_bytes(re.sub(r": (\d+)", r": \1.0", result.read_text()).replace("\n", "\r\n").encode("utf-16"))
    assert folder.layers() == expected and expected[0]["time_us"] == 8


def test_a_run_longer_than_one_wrap(folder):
    folder.add(steady(3_000_000_000, r=0.5))
    found = folder.report().json
    assert found["runs"][0]["time_us"] == pytest.approx(7.2e6) and found["programs"][0]["layers"][2]["time_us"] == 2.4e6


def test_the_clock_and_width_are_options_and_are_printed(folder):
    folder.add(steady(r=0.5))
    flags = ["--clock-mhz", "1000", "--stream-bits", "32"]
    assert folder.layers(*flags)[0]["read"]["total"]["gb_per_second"] == 8
    assert "1000 MHz clock, and a port moves 32 bits" in tickscope("aie", "report", folder.path, *flags).out
    row = tickscope("aie", "report", folder.path, "--format", "csv", *flags).rows[1]
    assert (row["name"], row["assumed_clock_mhz"], row["write_total_bytes"]) == ("'=pool", "1000", "")


READ, WRITE = "all:detailed_ddr_read_bandwidth", "all:detailed_ddr_write_bandwidth:1"


@pytest.mark.parametrize(
    ("metrics", "core", "shares", "verdict"),
    [
        (READ, "off", {"r": 0.2, "memory_starvation": 0.6}, "DDR"),
        (WRITE, "off", {"r": 0.2, "memory_backpressure": 0.6}, "DDR"),
        ("all:ddr_bandwidth", "off", {"r": 0.9}, "DDR"),
        (READ, "off", {"r": 0.2, "stream_backpressure": 0.6}, "on-chip memory"),
        (WRITE, "off", {"r": 0.2, "stream_starvation": 0.6}, "on-chip memory"),
        (READ, "compute_io_bound", {"r": 0.2, "stream_backpressure": 0.6, "total": 1, "lock_stall": 0.1}, "compute"),
        (READ, "compute_io_bound", {"r": 0.2, "memory_starvation": 0.6, "total": 1, "lock_stall": 0.7}, "DDR"),
        (READ, "off", {"r": 0.2, "memory_starvation": 0.4, "stream_backpressure": 0.4}, "unknown"),
        (READ, "off", {"stream_backpressure": 1}, "unknown"),
        ("all:ddr_bandwidth", "off", {"r": 0.4}, "unknown"),
    ],
)
def test_verdicts(folder, metrics, core, shares, verdict):
    folder.add(steady(**shares), metrics, core)
    assert folder.layers()[0]["verdict"] == verdict


def test_runs_of_different_sets_are_joined(folder):
    for channel, share in enumerate([0.1, 0.3]):
        folder.add(steady(r=share, lock=0.2), f"{READ}:{channel}")
    read = folder.layers()[0]["read"]
    assert [read[channel]["bytes"] for channel in ("ch0", "ch1", "total")] == [16_000, 48_000, 64_000]


def test_median_spread_and_outliers(folder):
    for ticks in 10_000, 10_250, 30_000, 9_750, 10_500:
        folder.add(steady(ticks))
    layer = folder.layers()[0]
    assert [layer[key] for key in ("time_us", "min_time_us", "max_time_us", "deviation_us")] == [8.2, 7.8, 24, 0.2]
    assert layer["outliers"] == [2]
    assert [p["layers"][0]["time_us"] for p in folder.report("--per-run").json["programs"]] == [8, 8.2, 24, 7.8, 8.4]


def test_layers_of_ucs_line_up_by_id(folder):
    code = Instance({0: layers("a.asm", NAMES), 1: layers("b.asm", [None] * 3, first_id=1)})
    folder.add(lambda uc, index: Sample(10_000 * (uc + 1), lambda counter: 100), code=code)
    expected = [("conv", 8, 1600), ("=pool", 16, 3200), ("gemm", 16, 3200)]
    assert [(x["name"], x["time_us"], x["read"]["total"]["bytes"]) for x in folder.layers()] == expected
    folder.script.write_text(re.sub(r"# layer.*", "", folder.script.read_text()))
    assert "LAYERS_GUESSED" in folder.report().codes
    assert [x["name"] for x in folder.layers("--elf", folder.path / "a.elf")] == NAMES[:-1]


@pytest.mark.parametrize("left_out", [False, True])
def test_a_probe_that_did_not_fire_is_missing_not_zero(folder, left_out):
    result = folder.add(steady(r=0.5), fired=2)
    if left_out:
        result.write_text(to_json([probe for probe in folder.values if probe[1][0][1] != 0xFBADCAFE]))
    assert [(x["time_us"], x["read"]["total"]["bytes"]) for x in folder.layers()] == [(8, 160_000), *[(None, None)] * 2]
    assert "PROBES_SILENT" in folder.report().codes
    assert {row["sample"] for row in tickscope("dump", folder.path, "deltas").rows} == {"1"}


def test_probes_that_fire_out_of_order_give_no_layer(folder):
    folder.add(lambda uc, index: Sample(-4000 if index == 1 else 10_000, lambda counter: 0))
    assert [x["time_us"] for x in folder.layers()] == [8, None, 8] and "OUT_OF_ORDER" in folder.report().codes


def test_a_filled_buffer_and_a_coalesced_file_give_the_same(folder, tmp_path):
    result = folder.add(steady(r=0.5))
    expected = tickscope("dump", result, "deltas").rows
    assert len(expected) == 2 * 3 * 4 and expected[0]["counter_increase"] == "5000"
    tickscope("aie", "compile", folder.script, "--elf", tmp_path / "a.elf", "-o", tmp_path / "filled")
    values = [value for _, variables in folder.values for _, value in variables]
    values.insert(1 + 4 * 5, values.pop())  # the end probe is on uC 0
    pieces = (tmp_path / "filled").read_bytes().split(struct.pack("<I", 0xFBADCAFE))
    filled = b"".join(piece + struct.pack("<I", value) for piece, value in zip(pieces[:-1], values, strict=True))
    (tmp_path / "filled").write_bytes(filled)
    assert tickscope("dump", tmp_path / "filled", "deltas").rows == expected
    for kept in range(len(filled) // 2, len(filled) // 2 + 24, 4):
        (tmp_path / "filled").write_bytes(filled[:kept].ljust(len(filled), b"\0"))
        halved = tickscope("dump", tmp_path / "filled", "deltas")
        measured = [row for row in halved.rows if row["counter_increase"]]
        assert "ZERO_FILLED" in halved.codes and 0 < len(measured) < len(expected)
        assert all(row in expected for row in measured)
    (tmp_path / "filled").write_bytes(filled[:-4])
    assert "bytes" in tickscope("dump", tmp_path / "filled", "deltas", status=1).err
    joined = "\ufeff" + json.dumps({result.stem: json.loads(result.read_text())})
    (tmp_path / "dtrace_dump_ctx_0_2026-01-01_00-01-00-000000.json").write_text(joined)
    assert tickscope("dump", tmp_path, "deltas").rows == expected
    result.unlink()
    assert tickscope("dump", tmp_path, "deltas").rows == expected


def test_python_is_never_run_and_needs_no_script(folder, tmp_path):
    result = folder.add(steady(r=0.5), form="py")
    expected = tickscope("dump", result, "deltas").rows
    text, script = result.read_text(), folder.script.read_text()
    code = f"open('{tmp_path}/ran', 'w')"
    folder.script.write_text(script.replace("@blockclose", f"{code}\nts_0 = 5\n@blockclose"))
    result.write_text(text.replace("_END\n", f"_END\n  {code}\n  ts_0 = 5\n"))
    assert tickscope("dump", result, "deltas").rows == expected and not (tmp_path / "ran").exists()
    folder.script.unlink()
    result.write_text(text)
    alone = tickscope("dump", result, "deltas")
    assert alone.rows == expected and "NO_SCRIPT" in alone.codes
    assert [x["name"] for x in folder.layers("--elf", tmp_path / "a.elf")] == NAMES[:-1]


@pytest.mark.parametrize(
    ("form", "damage", "message"),
    [
        ("json", lambda text: text[:300], "cut short"),
        ("json", lambda text: "", "is empty"),
        ("json", lambda text: text.replace("1100", "-5"), "damaged at offset"),
        ("json", lambda text: text.replace("1100", "4294967296"), "damaged at offset"),
        ("json", lambda text: text.replace("line12", "line13"), "was not made by"),
        ("py", lambda text: text[:-40], "cut short"),
        ("py", lambda text: text.replace("= 1100", "= x"), "damaged"),
        ("py", lambda text: text.replace('"i"', '"o"'), "was not made by"),
    ],
)
def test_a_damaged_result_is_named_and_the_others_are_reported(folder, form, damage, message):
    folder.add(steady())
    result = folder.add(steady(), form=form)
    result.write_text(damage(result.read_text()))
    found = folder.report(status=1)
    assert result.name in found.err.splitlines()[-1] and message in found.err
    assert found.json["programs"][0]["runs"] == [0]


def test_a_result_without_its_script_is_named(folder):
    result = folder.add(steady())
    folder.script.rename(folder.path / "other.ct")
    error = folder.report(status=1).err
    assert result.name in error and "aie_dtrace_ctx_0_run_0.ct" in error
    assert len(folder.layers("--ct", folder.path / "other.ct")) == 3


def test_a_renamed_result_goes_with_the_only_script(folder, tmp_path):
    result = folder.add(steady())
    result.rename(tmp_path / "before.json")
    assert len(folder.layers()) == 3
    (tmp_path / "before.json").unlink()
    assert "only scripts" in folder.report(status=1).err


def test_a_folder_with_only_a_renamed_result(folder, tmp_path):
    kept = tmp_path / "kept"
    kept.mkdir()
    folder.add(steady()).rename(kept / "before.json")
    expected = tickscope("dump", kept / "before.json", "deltas", "--ct", folder.script)
    assert expected.rows and tickscope("dump", kept, "deltas", "--ct", folder.script) == expected


def test_logs_tell_the_scripts_of_two_processes_apart(folder, tmp_path):
    folder.add(steady(r=0.5))
    folder.script.rename(tmp_path / "aie_dtrace_ctx_0_run_0_pid2.ct")
    folder.runs = 0
    folder.add(steady(r=0.5), "all:peak_write_bandwidth")
    assert "no log says which" in folder.report(status=1).err
    events = [
        {"event": "create", "time": "2025-12-31_23-59-59-000000", "ct": "aie_dtrace_ctx_0_run_0_pid2.ct"},
        {"event": "start", "time": "2026-01-01_00-00-00-000020"},
        {"event": "wait", "time": "2026-01-01_00-00-00-000520", "ert_state": 5},
        {"event": "start", "time": "2026-01-01_00-00-09-000000"},
    ]
    (tmp_path / "aie_dtrace_runs_x.jsonl").write_text(
        "".join(json.dumps(e | {"slot": 0, "uid": 0}) + "\n" for e in events)
    )
    found = folder.report().json
    assert found["programs"][0]["layers"][0]["write"] is None
    assert [(x["outcome"], x["host_time_us"]) for x in found["runs"]] == [("failed", 500), ("unfinished", None)]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo")
    write_demo(path, PROGRAM)
    return path


def test_the_demo_says_that_it_is_synthetic(demo):
    text = tickscope("aie", "report", demo).out
    assert text.startswith("SYNTHETIC") and "failed (ERT state 8)" in text and "run_5_" in text
    assert all(f"bound by {what}" in text for what in ("compute", "DDR", "on-chip memory"))
    assert tickscope("info", demo).out.count("completed") == 8
    assert "only the 2 longest" in tickscope("stats", demo, "--top", 2).out
    with viewer(demo) as client:
        assert "Synthetic" in json.dumps(client.ask("status"))
        assert dict(next(client.slices(client.tracks()[2]))["facts"])["Read, all columns"].count("channel 0 alone") == 1


def test_the_viewer_gets_runs_layers_counters_and_tables(folder):
    folder.add(steady(r=0.25, s=0.5), start=2**32 - 15_000)
    folder.add(steady(r=0.25, s=0.5), fired=2)
    with viewer(folder.path) as client:
        tracks = client.tracks()
        assert [x["name"] for x in tracks] == ["Runs", "uC 0", "uC 1", *["read", "read stalled"] * 2]
        assert [x["start"] for x in client.slices(tracks[0])] == [0, 25_368]
        shown = list(client.slices(tracks[2]))
        assert [(x["start"], x["duration"]) for x in shown] == [
            (80, 8000),
            (8080, 8000),
            (16_080, 8000),
            (25_448, 8000),
        ]
        assert shown[0]["title"] == "conv" and ["Read, all columns", "10.00 GB/s, 80,000 bytes"] in shown[0]["facts"]
        assert [(x["group"], x["highest"]) for x in tracks[5:]] == [("Column 1", "5 GB/s"), ("Column 1", "50 %")]
        assert len(list(client.slices(tracks[3]))) == 4
        page = {"filter": "", "offset": 0, "count": 9, "descending": True}
        rows = client.ask("table", table=0, sort=1, **page)["rows"]
        assert [(x["cells"][1], x["cells"][4], x["place"]["start"]) for x in rows] == [
            ("gemm", "8.00", 16_080),
            ("conv", "8.00", 80),
            ("=pool", "8.00", 8080),
        ]
        assert [x["cells"][7] for x in client.ask("table", table=1, sort=3, **page)["rows"]] == ["4", "0"]
