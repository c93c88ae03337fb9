"""Apple and NPU files as people keep them, text that would drive a terminal, and output that nobody takes."""

import gzip
import json
import os
import re
import shutil
import subprocess

import pytest

from apple.writer import Recorder, Thread, atrc, chunk, logs_chunks, plist_chunk, records_chunk, thread_map_chunk, v3
from apple.writer.demo import demo
from gpu.capture import put
from npu.writer import Instance, Sample, build_elf, fill, layers, to_json, to_python
from npu.writer.elf import assemble
from support import PROGRAM, tickscope

SCRIPT, RESULT = "aie_dtrace_ctx_0_run_0.ct", "dtrace_dump_ctx_0_run_0_2026-01-01_00-00-00-000000.json"
LOG = "aie_dtrace_runs_1.jsonl"
COUNTERS = {"counters": [{"column": 1, "row": 0, "counter": 2, "module": "interface_tile"}]}


def write_inputs(folder, name="conv"):
    """`name` goes wherever a file holds free text."""
    code = Instance({0: layers("a.asm", [name, None]) + layers(f"{name}.asm", [None], first_id=5)}, name, name)
    put(folder / "a.elf", build_elf([code], columns=2))
    put(folder / "map.json", json.dumps({"debug": assemble(code, 9).entries}, indent=1))
    put(folder / "xrt.ini", "[AIE_dtrace_settings]\ntile_based_interface_tile_metrics=1:ddr_bandwidth\n")
    put(folder / "a.csv", 'filepath,filename,line_numbers\nx,aie_runtime_control0.asm,"4,8"\n')
    put(folder / "counters.json", json.dumps(COUNTERS, indent=1))
    tickscope("aie", "ct", "a.elf", "-o", ".", cwd=folder)
    values = fill(script := (folder / SCRIPT).read_text(), lambda uc, index: Sample(1000, lambda counter: 300))
    put(folder / RESULT, to_json(values))
    put(folder / "result.py", to_python(values, script))
    entry = {"time": "2026-01-01_00-00-00-000000", "slot": 0, "uid": 0, "ct": SCRIPT, "kernel": name, "ert_state": 4}
    put(folder / LOG, "".join(json.dumps(entry | {"event": event}) + "\n" for event in ("create", "start", "wait")))
    recorder = Recorder().name_thread(name).switch(701).switch(700).switch(701).call(5, paths=[name]).emit(0x2B000004)
    documents = [plist_chunk(tag, {"hw_model": name, name: [name], "Binaries": [name]}) for tag in (0x8C00, 0x8010)]
    logs = logs_chunks([{"cm": name, "p": name, "sub": name, "mct": 1000}])
    chunks = [thread_map_chunk([Thread(700, 70, name)]), records_chunk(recorder.records), *documents, logs]
    trace = v3(*chunks, chunk(0x800F, f"0x1400000 {name}\n".encode()))
    put(
        folder / "a.atrc",
        atrc(trace, [(f"{name}-Ranges.bin", bytes(12)), ("manifest.json", json.dumps({name: name}).encode())]),
    )
    put(folder / "trace.codes", f"0x2b000004\t{name}\n")
    return folder


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    return write_inputs(tmp_path_factory.mktemp("inputs"))


@pytest.fixture
def folder(originals, tmp_path):
    return shutil.copytree(originals, tmp_path / "inputs")


def outcome(folder, command):
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "out").mkdir()
    return tickscope(*command.split(), cwd=folder).out, [path.read_bytes() for path in (folder / "out").iterdir()]


READERS = {
    "xrt.ini": "aie ct a.elf --ini xrt.ini -o out",
    "a.csv": "aie ct --csv a.csv --columns 2 -o out",
    "counters.json": "aie ct a.elf --counters counters.json -o out",
    "map.json": f"aie compile {SCRIPT} --map map.json -o out/buffer",
    SCRIPT: "aie report . --format csv",
    RESULT: f"dump {RESULT} deltas",
    "result.py": "dump result.py deltas",
    LOG: f"info {RESULT}",
    "trace.codes": "kdebug kevents a.atrc --codes trace.codes",
}
SAVED_AS = [
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    lambda text: ("\ufeff" + text.replace("\n", "\r")).encode("utf-16-be"),
    lambda text: text.encode("utf-32"),
    lambda text: ("\n" * 600 + text.replace("\n", " \t\n\n").rstrip()).encode(),
]


@pytest.mark.parametrize("name", READERS)
def test_line_ends_encodings_and_blank_lines_change_nothing(name, folder):
    text, expected = (folder / name).read_text(), outcome(folder, READERS[name])
    for save in SAVED_AS:
        put(folder / name, save(text))
        assert outcome(folder, READERS[name]) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("counters.json", json.dumps(COUNTERS).upper()),
        ("a.csv", "Timestamps\n\nLine Numbers ; File Name\n4,8 ; aie_runtime_control0.asm\n;\n"),
        ("xrt.ini", "[aie_dtrace_settings]\n  Tile_Based_Interface_Tile_Metrics = 1 : DDR_Bandwidth ;\n"),
        ("trace.codes", "My codes\nname;id\nconv;0x2B000004\n"),
    ],
)
def test_case_spaces_separators_titles_and_column_order_change_nothing(name, text, folder):
    expected = outcome(folder, READERS[name])
    put(folder / name, text)
    assert outcome(folder, READERS[name]) == expected


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("a.csv", lambda text: text.split("\n")[0], "has no usable row. Expected the columns"),
        ("a.csv", lambda text: "PK\3\4\0" + text, "is not text: it has a zero byte at offset 4"),
        (RESULT, lambda text: text.replace("1000", "NaN", 1), "before `NaN"),
        ("map.json", lambda text: "```json\n" + text, "at offset 0, before ````json`"),
        ("result.py", lambda text: "", "result.py is empty"),
    ],
)
def test_a_refusal_names_the_cause(name, change, message, folder):
    put(folder / name, change((folder / name).read_text()))
    assert message in tickscope(*READERS[name].split(), cwd=folder, status=1).err


def test_zeros_in_a_log_after_a_power_cut_lose_no_later_line(folder):
    expected = outcome(folder, READERS[LOG])
    put(folder / LOG, (folder / LOG).read_text().replace("\n", "\n" + "\0" * 99, 1))
    assert outcome(folder, READERS[LOG]) == expected and "completed" in expected[0]


def littered(folder):
    """With links that loop, and the ._ files that a Mac leaves on other disks."""
    for path in [*folder.iterdir()]:
        put(folder / f"._{path.name}", b"\0\5\x16\7" + bytes(80))
    (folder / "up").symlink_to("..")
    (folder / "self").symlink_to("self")
    return folder


def test_npu_results_in_an_odd_folder_with_names_in_capitals(folder, tmp_path):
    expected = tickscope("dump", folder / RESULT, "deltas").out
    target = tmp_path / "Mes résultats" / "run 1 [ü]"
    for name in (SCRIPT, RESULT, LOG):
        put(target / name.upper(), (folder / name).read_bytes())
    (tmp_path / "link").symlink_to(littered(target).parent)
    before = sorted(os.listdir(target))
    target.chmod(0o555)
    for path in (target, tmp_path / "link", target / RESULT.upper()):
        result = tickscope("dump", path, "deltas")
        assert (result.out, result.err) == (expected, "")
    assert "completed" in tickscope("info", target).out
    target.chmod(0o755)
    assert sorted(os.listdir(target)) == before


@pytest.mark.parametrize("name", ["Trace1.run/TRACE-DATA.ATRC", "trace-data.atrc.gz", "boot.ktrace", "copy of trace"])
def test_an_apple_trace_in_an_odd_folder_under_any_name(name, folder, tmp_path):
    expected, data = tickscope("dump", folder / "a.atrc", "events").out, (folder / "a.atrc").read_bytes()
    path = put(tmp_path / "Enregistrement n°1" / name, gzip.compress(data) if name.endswith(".gz") else data)
    (tmp_path / "link").symlink_to(tmp_path / "Enregistrement n°1")
    (path.parent / "self").symlink_to("self")
    put(path.with_name(f"._{path.name}"), b"\0\5\x16\7")
    for given in (path, tmp_path / "link" / ("" if "." in name else name)):
        result = tickscope("dump", given, "events")
        assert (result.out, result.err) == (expected, "")


PRINTERS = [
    *(f"kdebug {command} a.atrc" for command in ("traces", "logs", "processes", "chunks", "cpu-trace")),
    *(f"kdebug {command} a.atrc --format json" for command in ("traces", "logs", "stats", "cpu-trace")),
    "kdebug kevents a.atrc --codes trace.codes",
    "kdebug extract a.atrc -o out",
    "info a.atrc",
    "stats a.atrc",
    "stats a.atrc --format csv",
    "aie locations a.elf",
    "aie ct a.elf -o out",
    f"aie check {SCRIPT} --elf a.elf",
    *(f"aie report . --elf a.elf --format {form}" for form in ("text", "csv", "json")),
]


def test_no_control_character_reaches_the_terminal(tmp_path):
    evil = "E\x1b[2J\x07\x9b\x08\x7fV"
    folder = write_inputs(tmp_path / evil, evil)
    put(folder / SCRIPT, (folder / SCRIPT).read_text() + f"# layer: 1 1 {evil}\n")
    put(folder / "bad.ct", f"{evil}\njprobe:{evil}:uc0:line1\n{{\n{evil}(1)\n}}\n")
    put(folder / "bad.ini", f"[AIE_dtrace_settings]\n{evil}=1\n{evil}\ntile_based_aie_metrics={evil}\n")
    put(folder / f"dtrace_dump{evil}.json", json.dumps({"begin": {evil: 1}}, ensure_ascii=False))
    for command in [*PRINTERS, "aie check bad.ct --elf a.elf", "aie ct a.elf --ini bad.ini -o out", "info gone.json"]:
        words = [str(folder / word) if "." in word or word == "out" else word for word in command.split()]
        result = tickscope(*words, status=(0, 1))
        assert "[2J" in result.out + result.err, command
        assert not re.search("[\0-\x08\x0b-\x1f\x7f-\x9f]", result.out + result.err), command


@pytest.mark.parametrize("command", PRINTERS)
def test_a_closed_pipe_ends_quietly(command, folder):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = subprocess.run([PROGRAM, *command.split()], cwd=folder, stdout=pipe, stderr=subprocess.PIPE)
    assert done.returncode == 0 and b"error" not in done.stderr


def test_a_pipe_that_does_not_block_loses_nothing(tmp_path):
    command = [PROGRAM, "kdebug", "kevents", put(tmp_path / "a.atrc", demo())]
    reader, writer = os.pipe2(0)
    os.set_blocking(writer, False)
    with subprocess.Popen(command, stdout=writer) as process, open(reader, "rb", buffering=0) as pipe:
        os.close(writer)
        taken = b"".join(iter(lambda: pipe.read(16), b""))
    assert process.returncode == 0 and len(taken) > 2**16 and taken == subprocess.check_output(command)


@pytest.mark.parametrize("command", ["aie ct a.elf -o out", "kdebug extract a.atrc -o out"])
def test_a_file_size_limit_is_an_error_and_leaves_nothing(command, folder):
    done = subprocess.run(["prlimit", "--fsize=5", PROGRAM, *command.split()], cwd=folder, capture_output=True)
    assert done.returncode == 1 and b"File too large" in done.stderr and not os.listdir(folder / "out")
