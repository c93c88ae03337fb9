"""A reader is a folder and a row, and a format is a file and a row. tests/extension/ adds one of each."""

import json
import subprocess

import pytest

import support
from apple.support import save
from apple.writer.demo import demo
from export_support import export, folded, perfetto, sqlite
from gpu.capture import put
from html_export import export_html
from npu.writer.demo import write_demo
from support import PROGRAM, tickscope
from viewer_client import started

EXTENDED = PROGRAM.with_name("tickscope_extended")
EXPLANATION = "  The steps take 60 ns\n  Step  Length\n     0      10\n     1      50\n  data      synthetic\n"


@pytest.fixture(autouse=True)
def extended_program(monkeypatch):
    monkeypatch.setattr(support, "PROGRAM", EXTENDED)


@pytest.fixture
def toy(tmp_path):
    return put(tmp_path / "toy", b"TOY1" + bytes([10, 50]))


@pytest.fixture
def faster(tmp_path):
    return put(tmp_path / "faster", b"TOY1" + bytes([10, 20]))


def test_the_commands_read_the_new_family(toy, faster):
    assert tickscope("info", toy).out == "A toy trace (synthetic) of 2 steps\n"
    assert tickscope("dump", toy, "steps").out == "start,length\n0,10\n10,50\n"
    assert tickscope("explain", toy).out == EXPLANATION
    assert tickscope("diff", toy, faster, "--fail-above", 0).out == "The time changed by -50%\n"
    assert "100.00% slower" in tickscope("diff", faster, toy, "--fail-above", 99, status=1).err


def test_what_the_new_family_lacks_is_refused(toy, tmp_path):
    assert "no such report on toy traces" in tickscope("stats", toy, status=2).err
    assert "Use perfetto, sqlite, folded or slices" in export(toy, "rcv", tmp_path / "out", status=2).err
    assert "--kernel is for AMD GPU thread traces" in tickscope("info", toy, "--kernel", "k", status=2).err
    apple = save(tmp_path, demo(frames=1))
    assert "toy traces cannot be compared with Apple traces" in tickscope("diff", toy, apple, status=2).err
    assert "; or a toy trace" in tickscope("info", put(tmp_path / "other", b"TOY2"), status=1).err


def test_the_help_names_both():
    assert "toy traces:\n  PATH is a file that starts with TOY1.\n" in tickscope("explain", "--help").out
    assert "--format perfetto|sqlite|rcv|folded|slices" in tickscope("export", "--help").out
    assert ".SS toy traces" in tickscope("manual").out
    assert "pcs steps ;;" in tickscope("completions", "bash").out


def test_every_shared_format_takes_the_new_family(toy):
    assert [(each.name, each.time, each.duration) for each in perfetto(toy).slices] == [
        ("step", 0, 10),
        ("step", 10, 50),
    ]
    assert sqlite(toy)("SELECT start, length FROM steps") == [(0, 10), (10, 50)]
    assert folded(toy) == {("synthetic", "step"): 60}


def test_a_page_carries_the_files_that_the_new_family_lists(toy, faster, tmp_path):
    page = export_html(faster, "--baseline", toy, out=tmp_path / "page.html")
    assert page.files == {"/files/trace/faster": faster.read_bytes(), "/files/baseline-1/toy": toy.read_bytes()}


def test_the_new_format_takes_other_families(toy, tmp_path):
    write_demo(tmp_path / "npu", PROGRAM)
    for trace in (toy, save(tmp_path, demo(frames=1)), tmp_path / "npu"):
        lines = [line.split() for line in export(trace, "slices", "-").out.splitlines()]
        listed = sorted((int(start), int(end) - int(start)) for _, start, end in lines if start != end)
        assert listed
        assert listed == sorted((each.time, each.duration) for each in perfetto(trace).slices if each.duration)


def test_the_viewer_shows_the_new_family_with_its_reports(toy, faster):
    with started(program=EXTENDED) as client:
        client.ask("open", path=str(toy))
        assert client.wait()["sections"] == [["findings", "Findings"], ["diff", "Diff"]]
        assert [each["duration"] for each in client.slices(client.tracks()[0])] == [10, 50]
        blocks = client.ask("report", section="findings")["blocks"]
        assert [block["kind"] for block in blocks] == ["finding", "table", "row", "row", "verbatim"]
        client.ask("baseline", path=str(faster))
        client.wait()
        assert [block["text"] for block in client.ask("report", section="diff")["blocks"]] == [
            "The time changed by +100%"
        ]


def ask_assistant(tool, **arguments):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    reply = subprocess.check_output([EXTENDED, "mcp"], input=json.dumps(call, default=str) + "\n", text=True)
    return json.loads(reply)["result"]["content"][0]["text"]


def test_an_assistant_gets_the_same_reports(toy, faster):
    assert ask_assistant("findings", path=toy) == EXPLANATION
    assert ask_assistant("diff", before=toy, after=faster) == "The time changed by -50%\n"
