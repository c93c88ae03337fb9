"""The npm package, installed as a user would, against the native program. scripts/test-wasm runs these."""

import json
import os
import pty
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import termios

import pytest

from export_support import contents
from gpu.capture import listing_rows, put, put_capture, put_stream, stats_csv
from html_export import Exported
from support import PROGRAM, REPOSITORY, tickscope
from viewer_client import HttpClient, server, started

WRITERS = {
    "gpu": ["gpu.writer", "demo", "--iterations", "4"],
    "rdna": ["gpu.writer", "demo", "--iterations", "4", "--chip", "gfx1201"],
    "apple.atrc": ["apple.writer"],
    "apple.trace.zip": ["apple.writer"],
    "npu": ["npu.writer"],
    "events": ["npu.writer.event_demo"],
}
AS_ON_WINDOWS = "Object.defineProperty(process, 'platform', { value: 'win32' });"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("npm")
    (package,) = (REPOSITORY / "build/package").glob("tickscope-*.tgz")
    subprocess.run(["npm", "install", "--global", "--offline", "--prefix", prefix, package], check=True)
    return prefix / "bin/tickscope"


def run(program, *words, status=0, **options):
    done = subprocess.run([program, *map(str, words)], capture_output=True, timeout=120, **options)
    assert done.returncode == status, done.stderr
    return done


def run_writer(*words):
    run(sys.executable, "-m", *words, cwd=REPOSITORY, env=os.environ | {"PYTHONPATH": "tests"})


def write_trace(name, folder):
    """A thread trace gets its listing in place of its code object."""
    trace = folder / name
    run_writer(*WRITERS[name], "-o", trace)
    code_objects = list(trace.glob("*.out"))
    if not code_objects:
        return [trace]
    listing = put(folder / "listing.csv", tickscope("stats", trace, "--format", "csv").out)
    for code_object in code_objects:
        code_object.unlink()
    return [trace, "--listing", listing]


def put_listed_capture(folder, **names):
    put(folder / "stats_ui_output_agent_7_dispatch_1.csv", stats_csv(listing_rows(**names)))
    return put_stream(folder).parent


def test_the_package_has_the_programs_version_and_its_licences(installed):
    folder = installed.resolve().parent
    version = json.loads((folder / "package.json").read_text())["version"]
    assert run(installed, "--version").stdout.decode() == tickscope("--version").out == f"tickscope {version}\n"
    assert "YAJL" in (folder / "licenses.txt").read_text().upper()


@pytest.mark.parametrize("name", WRITERS)
def test_reports_and_exports_are_the_native_programs(installed, name, tmp_path):
    trace = write_trace(name, tmp_path)
    jobs = [["stats"], ["explain", "--format", "json"], ["export", "--format", "perfetto", "-o", "-"]]
    for command, *flags in jobs:
        ours, native = (run(program, command, *trace, *flags) for program in (installed, PROGRAM))
        assert ours.stdout == native.stdout and len(ours.stdout) > 100, command
        assert ours.stderr == native.stderr


@pytest.mark.parametrize("form", ["sqlite", "rcv"])
def test_exports_that_need_a_file_or_a_folder(installed, form, tmp_path):
    trace = put_listed_capture(tmp_path / "trace")
    run(PROGRAM, "export", trace, "--format", form, "-o", tmp_path / "native")
    for _ in ("creates it", "replaces it"):
        run(installed, "export", trace, "--format", form, "-o", tmp_path / "ours")
    if form == "sqlite":
        ours, native = (list(sqlite3.connect(tmp_path / name).iterdump()) for name in ("ours", "native"))
    else:
        ours, native = (contents(tmp_path / name) for name in ("ours", "native"))
    assert ours == native and len(ours) > 3
    assert sorted(os.listdir(tmp_path)) == ["native", "ours", "trace"]


def test_it_exports_the_page_that_it_comes_with(installed, tmp_path):
    trace, page = put_listed_capture(tmp_path / "trace"), tmp_path / "page.html"
    environment = {name: value for name, value in os.environ.items() if name != "TICKSCOPE_PAGE"}
    run(installed, "export", trace, "--format", "html", "-o", page, env=environment)
    copy, flags = Exported(page).unpack(tmp_path / "copy")
    assert page.stat().st_size > 1_000_000
    assert tickscope("stats", copy, *flags, "--format", "csv").out == tickscope("stats", trace, "--format", "csv").out


def test_a_code_object_without_a_listing_gets_the_way_round(installed, tmp_path):
    assert "--listing" in run(installed, "stats", put_capture(tmp_path)).stderr.decode()


def test_failures_keep_their_status_and_message(installed, tmp_path):
    for words, status in [(["stats", tmp_path / "absent"], 1), (["stats", "--no-such-flag"], 2)]:
        assert run(installed, *words, status=status).stderr == run(PROGRAM, *words, status=status).stderr


def test_links_are_followed_and_a_broken_one_is_passed_by(installed, tmp_path):
    trace = put_listed_capture(tmp_path / "trace")
    (trace / "broken").symlink_to("absent")
    (trace / "loop").symlink_to(".")
    (tmp_path / "link").symlink_to(trace)
    assert run(installed, "stats", tmp_path / "link").stdout == run(PROGRAM, "stats", trace).stdout


def test_pipes(installed, tmp_path):
    (trace,) = write_trace("apple.atrc", tmp_path)
    words = ["export", trace, "--format", "folded", "-o"]
    assert run(installed, *words, "/dev/stdout").stdout == run(PROGRAM, *words, "-").stdout

    # A reader that has seen enough is no error, and a slow one behind a pipe that does not block loses nothing.
    words = [installed, "kdebug", "kevents", trace]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with subprocess.Popen(words, stdout=writer), open(reader, "rb", buffering=0) as pipe:
        os.close(writer)
        lines = b"".join(iter(lambda: pipe.read(512), b""))
    assert lines == run(PROGRAM, *words[1:]).stdout and len(lines) > 1 << 16


def on_terminal(program, *words, columns):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    subprocess.run([program, *words], stdout=theirs, env=environment, check=True)
    os.write(theirs, b"\0")
    text = b""
    while not text.endswith(b"\0"):
        text += os.read(ours, 1 << 16)
    return text


def test_a_terminal_gets_colours_and_its_width(installed, tmp_path):
    trace = put_listed_capture(tmp_path, first="v_add_f32_e64 v100, -|v100|, -|v101| clamp mul:2")
    narrow, wide = (on_terminal(installed, "stats", trace, columns=columns) for columns in (60, 200))
    assert narrow == on_terminal(PROGRAM, "stats", trace, columns=60) != wide
    assert b"\033[" in narrow and b"\033[" not in run(installed, "stats", trace).stdout


def test_the_viewer_is_served_and_an_editor_answered(installed, tmp_path):
    trace = put_listed_capture(tmp_path)
    with server(trace, program=installed) as url, started(program=installed) as editor, started() as native:
        browser = HttpClient(url)
        for client in (editor, native):
            client.ask("open", path=str(trace))
        for client in (browser, editor, native):
            assert client.wait()["state"] == "done"
        assert browser.tracks() == editor.tracks() == native.tracks() != []
        editor.process.stdin.close()
        native.process.stdin.close()


def test_view_opens_a_browser_and_strict_counts_its_warnings(installed, tmp_path):
    opened = tmp_path / "opened"
    os.mkfifo(opened)
    browser = put(tmp_path / "browser", f'#!/bin/sh\necho "$1" >"{opened}"\n')
    browser.chmod(0o755)
    words = [installed, "view", put_stream(tmp_path / "no listing").parent, "--strict"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=os.environ | {"BROWSER": browser}) as process:
        assert process.stdout.readline() == opened.read_text()
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 1


def test_backslashes_separate_the_paths_of_windows(installed, tmp_path):
    """Here a drive is only a folder of that name, so this shows no more than that the paths are translated."""
    trace = put_listed_capture(tmp_path / "C:/runs/first")
    node = [shutil.which("node"), "--require", put(tmp_path / "windows.cjs", AS_ON_WINDOWS), installed]
    stream = next(trace.glob("*.att")).name
    expected = tickscope("stats", trace, "--format", "csv").out
    for path in ["C:\\runs\\first\\", f"C:\\runs\\first\\{stream}", f"/C:/runs/first/{stream}"]:
        assert (
            run(*node, "stats", path, "--format", "csv", "--kernel", r"scal\w", cwd=tmp_path).stdout.decode()
            == expected
        )
    run(*node, "export", "C:\\runs\\first", "--format", "folded", "-o", "C:\\runs\\out.txt", cwd=tmp_path)
    assert sorted(os.listdir(tmp_path / "C:/runs")) == ["first", "out.txt"]
    assert "no trace" not in run(installed, "stats", "C:\\runs\\first", status=1, cwd=tmp_path).stderr.decode()


def test_a_full_memory_is_explained(installed, tmp_path):
    folder = tmp_path / "long"
    run_writer("gpu.writer", "long", "--megabytes", "8", "-o", folder)
    listing = put(tmp_path / "listing.csv", tickscope("stats", folder, "--format", "csv").out)
    node = [shutil.which("node"), "--wasm-max-mem-pages=400", installed]
    message = run(*node, "explain", folder, "--listing", listing, status=1).stderr.decode()
    assert re.search("at most 4 GB.*--dispatch.*out of memory", message, re.DOTALL)
