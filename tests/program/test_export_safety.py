"""An export is whole or absent, and replaces only what it may."""

import os
import resource
import signal
import sqlite3
import stat
import subprocess
from contextlib import closing

import pytest

from apple.support import save
from apple.writer import Recorder
from export_support import contents, export
from gpu.capture import put, put_capture, put_decoded
from support import PROGRAM, tickscope

FORMATS = ["perfetto", "sqlite", "rcv", "folded"]


@pytest.fixture
def trace(tmp_path):
    return put_decoded(tmp_path / "in")


def command(trace, form, out):
    return [PROGRAM, "export", trace, "--format", form, "-o", out]


def older_export(trace, form, tmp_path):
    (tmp_path / "place").mkdir()
    export(trace, form, out := tmp_path / "place/out", "--from", 130)
    return out, contents(out.parent)


@pytest.mark.parametrize("form", FORMATS)
def test_a_failed_write_keeps_the_old_export(form, trace, tmp_path):
    out, before = older_export(trace, form, tmp_path)
    done = subprocess.run(
        command(trace, form, out),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50)),
        capture_output=True,
        text=True,
    )
    # A coverage build cannot write its counts either.
    said = [line for line in done.stderr.splitlines() if not line.startswith("libgcov profiling error")]
    assert (done.returncode, said) == (1, [f"error: cannot write {out}: File too large"])
    assert contents(out.parent) == before and os.listdir(out.parent) == ["out"]
    export(trace, form, out)
    assert contents(out.parent) != before and os.listdir(out.parent) == ["out"]


def start_stuck(trace, form, out):
    """An export that has begun to write, and waits in its warnings until its standard error is read."""
    for dispatch in range(2, 100):
        put_decoded(trace.parent, {"se0_sm0_sl1_wv0.json": "{"}, dispatch=dispatch)
    process = subprocess.Popen(command(trace.parent, form, out), stderr=subprocess.PIPE, pipesize=4096, bufsize=0)
    assert process.stderr.read(1) == b"w"
    return process


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_keeps_the_old_export(form, number, trace, tmp_path):
    out, _ = older_export(trace, form, tmp_path)
    before = contents(out)
    with start_stuck(trace, form, out) as process:
        process.send_signal(number)
        process.communicate()
    assert process.returncode == -number and contents(out) == before
    assert [name for name in os.listdir(out.parent) if not name.startswith(".tickscope-")] == ["out"]
    if number == signal.SIGKILL:
        assert form != "rcv" or len(tickscope("info", out.parent, "--format", "json").json["dispatches"]) == 1
        export(trace, form, out)
    assert os.listdir(out.parent) == ["out"]


def test_an_export_leaves_a_running_one_alone(trace, tmp_path):
    with start_stuck(trace, "rcv", tmp_path / "slow") as process:
        export(trace, "rcv", tmp_path / "quick")
        process.communicate()
    assert process.returncode == 0 and len(list(tmp_path.glob("slow/*/code.json"))) == 99


def test_a_folder_with_anything_else_is_not_replaced(trace, tmp_path):
    put(tmp_path / "mine/code.json", "{}")
    export(trace, "rcv", tmp_path / "noted")
    put(tmp_path / "noted/notes.json", "mine")
    before = contents(tmp_path)
    assert "not an earlier export" in export(trace, "rcv", tmp_path / "mine", status=1).err
    assert "holds notes.json" in export(trace, "rcv", tmp_path / "noted/", status=1).err
    assert "is a folder" in export(trace, "sqlite", tmp_path / "mine", status=1).err
    assert "is a file" in export(trace, "rcv", tmp_path / "mine/code.json", status=1).err
    assert contents(tmp_path) == before
    (tmp_path / "empty").mkdir()
    export(trace, "rcv", f"{tmp_path}/empty/")
    assert (tmp_path / "empty/code.json").exists()


def test_the_input_is_not_replaced(trace, tmp_path):
    raw, apple = put_capture(tmp_path / "raw"), save(tmp_path, Recorder().call(3))
    export(trace, "rcv", copy := tmp_path / "copy")
    (tmp_path / "link").symlink_to(apple)
    before = contents(tmp_path)
    cases = [(trace, "sqlite", trace / "code.json"), (copy, "rcv", copy), (trace, "rcv", tmp_path)]
    cases += [(raw, "folded", file) for file in raw.iterdir()] + [(apple, "perfetto", tmp_path / "link")]
    for case in cases:
        assert "part of the input" in export(*case, status=1).err
    assert contents(tmp_path) == before


def test_a_database_with_a_journal_is_not_replaced(trace, tmp_path):
    export(trace, "sqlite", out := tmp_path / "out.db")
    with closing(sqlite3.connect(out)) as database:
        database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE mine (note)")
        assert "open in another program" in export(trace, "sqlite", out, status=1).err
    export(trace, "sqlite", out)


def test_links_permissions_and_pipes(trace, tmp_path):
    (old := put(tmp_path / "old", "text")).chmod(0o600)
    (tmp_path / "link").symlink_to(old)
    export(trace, "folded", tmp_path / "link")
    assert old.read_text() == export(trace, "folded", "-").out == export(trace, "folded", "/dev/stdout").out
    assert (tmp_path / "link").is_symlink() and stat.S_IMODE(old.stat().st_mode) == 0o600
    assert "No space left" in export(trace, "perfetto", "/dev/full", status=1).err
    assert "No such file" in export(trace, "rcv", tmp_path / "no/such", status=1).err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-o out", "--format is missing"),
        ("--format sqlite", "-o OUT is missing"),
        ("--format json -o out", "takes perfetto|sqlite|rcv|folded"),
        ("--format sqlite -o -", "cannot go to a pipe"),
        ("--format rcv -o -", "cannot go to a pipe"),
        ("--format folded -o out --from 1ms", "Give cycles"),
        ("--format rcv -o out --from 9 --to 9", "must end after its start"),
        ("--format folded -o out --stacks samples", "Apple trace"),
    ],
)
def test_wrong_usage(words, message, trace, tmp_path):
    assert message in tickscope("export", trace, *words.split(), status=2, cwd=tmp_path).err
    assert os.listdir(tmp_path) == ["in"]


def test_rcv_is_only_for_thread_traces(tmp_path):
    assert "Use perfetto" in export(save(tmp_path, Recorder().call(3)), "rcv", tmp_path / "out", status=2).err
