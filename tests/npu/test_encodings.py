"""Each text input in each encoding. All data is synthetic."""

import json

import pytest

from npu.writer import Instance, Sample, build_elf, fill, layers, to_json, to_python
from npu.writer.elf import assemble
from support import tickscope

CODE = Instance({0: layers("a.asm", ["conv", "pool", None])})
SCRIPT = "aie_dtrace_ctx_0_run_0.ct"
RUN = "dtrace_dump_ctx_0_run_0_2026-01-01_12-00-00-000000"
COUNTER = {"column": 0, "row": 0, "counter": 1, "module": "interface_tile"}
EVENTS = [{"event": "create", "ct": SCRIPT, "kernel": "k"}, {"event": "start"}, {"event": "wait", "ert_state": 4}]
REPORT = ["report", ".", "--format", "json"]

# Each file, and a command that reads it.
READERS = {
    SCRIPT: REPORT,
    f"{RUN}.json": REPORT,
    "dtrace_dump_ctx_0_run_0_2026-01-01_12-00-09-000000.py": REPORT,
    "dtrace_dump_coalesced.json": REPORT,
    "aie_dtrace_runs_1.jsonl": REPORT,
    "xrt.ini": ["ct", "a.elf", "--ini", "xrt.ini", "-o", "out"],
    "lines.csv": ["ct", "--csv", "lines.csv", "--columns", 1, "-o", "out"],
    "counters.json": ["ct", "a.elf", "--counters", "counters.json", "-o", "out"],
    "map.json": ["compile", SCRIPT, "--map", "map.json", "-o", "out/buffer"],
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "a.elf").write_bytes(build_elf([CODE], columns=1))
    tickscope("aie", "ct", "a.elf", "-o", ".", cwd=tmp_path)
    script = (tmp_path / SCRIPT).read_text()
    values = fill(script, lambda _uc, _index: Sample(1250, lambda _counter: 500))
    stamp = {"time": "2026-01-01_12-00-00-000001", "slot": 0, "uid": 0}
    texts = [
        script,
        to_json(values),
        to_python(values, script),
        json.dumps({"dtrace_dump_ctx_0_run_0_2026-01-01_12-00-08-000000": json.loads(to_json(values))}),
        "".join(json.dumps(event | stamp) + "\n" for event in EVENTS),
        "[AIE_dtrace_settings]\ntile_based_interface_tile_metrics=all:ddr_bandwidth\n",
        'filepath,filename,line_numbers\nx,aie_runtime_control0.asm,"4,8"\n',
        json.dumps({"counters": [COUNTER]}),
        json.dumps({"debug": assemble(CODE, 400).entries}),
    ]
    for name, text in zip(READERS, texts, strict=True):
        (tmp_path / name).write_text(text)
    return tmp_path


def output_for(folder, name):
    """What the command prints and writes."""
    printed = tickscope("aie", *READERS[name], cwd=folder).out
    return printed, [path.read_bytes() for path in (folder / "out").iterdir()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("name", READERS)
def test_a_mark_names_the_encoding(folder, name, encoding):
    expected = output_for(folder, name)
    text = (folder / name).read_text()
    (folder / name).write_text("\ufeff" + text, encoding, newline="\r\n")
    assert output_for(folder, name) == expected


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", READERS)
def test_utf_16_without_a_mark_is_refused_with_the_remedy(folder, name, encoding):
    (folder / name).write_text((folder / name).read_text(), encoding)
    status = 0 if name.endswith(".jsonl") else 1  # a report can do without the log
    message = tickscope("aie", *READERS[name], cwd=folder, status=status).err
    assert f"{name} is not text" in message and "Save it as UTF-8" in message


@pytest.fixture
def renamed(folder):
    """A folder whose one result does not have XRT's name."""
    path = folder / "renamed"
    path.mkdir()
    (folder / SCRIPT).rename(path / "mine.ct")
    (folder / f"{RUN}.json").rename(path / "mine.json")
    return path


@pytest.mark.parametrize("start", [b"ab\0\1", b"\xff\xfe\0\xd8", b"\xfe\xff\1"])
def test_other_binary_files_are_not_taken_for_badly_saved_results(renamed, start):
    weights = renamed / "weights.bin"
    weights.write_bytes(start + b"cd\0\2")
    report = tickscope("aie", "report", renamed, "--format", "json")
    assert [run["name"] for run in report.json["runs"]] == ["mine"] and not report.err
    assert "is not a trace" in tickscope("info", weights, status=1).err
    assert "is not an NPU result" in tickscope("aie", "report", weights, status=1).err


def test_a_damaged_buffer_is_not_taken_for_text(renamed):
    (renamed / "dtrace_dump.bin").write_bytes(b"ab\0\1")
    assert "has 4 bytes, and the control buffer" in tickscope("aie", "report", renamed, status=1).err


def test_a_renamed_result_without_a_mark_is_not_passed_over(renamed):
    (renamed / "second.json").write_text((renamed / "mine.json").read_text(), "utf-16-le")
    assert "second.json is not text" in tickscope("aie", "report", renamed, status=1).err
