"""`export --format html`, whatever the family: places, flags, baselines, markers, limits and failures."""

import os
import random
import shutil
import subprocess
import zipfile

import pytest

from apple.support import THREADS, save
from apple.writer import Recorder, chunk, v2, v3
from gpu.capture import put, put_capture
from gpu.runs import Job, put_run
from html_export import TINY_PAGE, Exported, check_copy, export_html, found_in, run_export
from npu.event_support import calls, record
from support import PROGRAM, tickscope
from viewer_client import viewer

DUMP = v2(Recorder().switch(700).call(5, paths=["/a"]).switch(701).records, THREADS)


def test_the_page_has_the_trace_in_its_place_and_says_what_it_holds(tmp_path):
    trace = record(tmp_path / "run", calls(50, 60))
    page = export_html(trace.parent, out=tmp_path / "page.html")
    head, tail = TINY_PAGE.read_text().split("<!--trace-->")
    text = page.file.read_text()
    assert text.startswith(f'{head}<script type="application/json" id="manifest">') and text.endswith(
        f"</script>{tail}"
    )
    assert page.files == {
        f"/files/trace/run/{name}": (trace.parent / name).read_bytes() for name in ("trace.txt", "aie.mlir")
    }
    assert (page.manifest["name"], page.manifest["path"], page.manifest["flags"]) == ("run", "/files/trace/run", [])
    assert f"tickscope {page.manifest['version']}\n" == tickscope("--version").out
    assert "a copy of run: 2 files with" in page.manifest["holds"][0]
    size = f"The page has {-(-len(text) // 1000)} kB."
    assert page.err.splitlines() == [f"note: {sentence}" for sentence in (*page.manifest["holds"], size)]
    assert run_export(trace.parent, out="-").out == text
    record(tmp_path / "run", calls(50, 61))
    assert export_html(trace.parent, out=page.file).manifest["id"] != page.manifest["id"]


def test_files_of_every_length_come_back(tmp_path):
    """Around the ends of base64's groups and of the writer's pieces, with data that does not compress."""
    piece = 3 << 15
    for length in (0, 1, 2, *range(piece - 40, piece - 34), piece, 3 * piece + 1):
        trace = record(tmp_path, calls(50))
        design = b"// " + bytes(random.Random(length).choices(range(128, 256), k=length)) + b"\n"
        content = design + (tmp_path / "aie.mlir").read_bytes()
        put(tmp_path / "aie.mlir", content)
        assert export_html(trace, out=tmp_path / "page.html").files["/files/trace/aie.mlir"] == content


def test_no_place_tells_of_this_machine(tmp_path):
    home = tmp_path / "homes/made-up-user"
    trace = record(home, calls(50))
    design = shutil.move(home / "aie.mlir", tmp_path / "design.mlir")
    (tmp_path / "link").symlink_to(home)
    (home / "sub").mkdir()
    for path, cwd in (
        (trace, "/"),
        ("trace.txt", home),
        (".", home),
        ("..", home / "sub"),
        (f"{home}//./", "/"),
        ("link/sub/../trace.txt", tmp_path),
    ):
        page = export_html(path, "--design", design, out=tmp_path / "page.html", cwd=cwd, env={"HOME": str(home)})
        assert (
            found_in([page.file.read_bytes(), *page.files.values()], {"made-up-user", "homes", tmp_path.name}) == set()
        )
        copy, flags = page.unpack(tmp_path / "copy")
        assert tickscope("info", copy, *flags, "--format", "json", "--strict").json["design"].endswith("design.mlir")
        shutil.rmtree(tmp_path / "copy")


def test_a_link_out_of_the_trace_is_told(tmp_path):
    trace = record(tmp_path / "real", calls(50))
    (tmp_path / "whole").symlink_to(tmp_path / "real")
    check_copy(tmp_path / "whole", "--strict", folder=tmp_path)
    (trace.parent / "aie.mlir").unlink()
    (trace.parent / "aie.mlir").symlink_to(put(tmp_path / "private/key", "no design"))
    assert (
        f"such as {tmp_path}/private/key [LINKED_FILES]" in run_export(trace.parent, "--strict", out="-", status=1).err
    )


def test_names_stay_text(tmp_path):
    name = "<!--<script>\"'\\ &amp;\u2028\udcff\n"
    trace = save(tmp_path, DUMP, f"{name}/<")
    codes = save(tmp_path, b"0x1400000 SWITCH\n", "codes/</script>")
    page = export_html(trace.parent, "--codes", codes.parent.parent / "</script>", out=tmp_path / "page.html")
    assert page.manifest["name"] == "<!--<script>\"'\\ &amp;\u2028%FF%0A"
    assert page.file.read_text().count("<") == TINY_PAGE.read_text().count("<") - 1 + 2 * 3
    copy, flags = page.unpack(tmp_path / "copy")
    assert "SWITCH" in tickscope("kdebug", "kevents", copy, *flags).out
    kernel = "|</script><!--"
    assert export_html(put_capture(tmp_path / "gpu"), "--kernel", f".{kernel}", out=page.file).manifest["flags"] == [
        "--kernel",
        f".{kernel}",
    ]


def test_a_trace_in_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "one.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner/dump", DUMP)
    for path in (tmp_path / "one.zip", tmp_path / "one.zip/inner/dump"):
        assert list(check_copy(path, folder=tmp_path).files.values()) == [DUMP]


def test_reading_flags_carry_over_and_the_others_do_not(tmp_path):
    put_run(tmp_path / "run", lambda *_: Job(trips=2), ranks=1, dispatches=3)
    flags = ["--dispatch", "2", "--dispatch=3", "--rules", "0.1.7", "--threads", "1", "--strict"]
    page = export_html(tmp_path / "run", *flags, out=tmp_path / "page.html")
    assert page.manifest["flags"] == ["--dispatch", "2", "--dispatch", "3", "--rules", "0.1.7"]


def test_baselines(tmp_path):
    first, second, last = (
        record(tmp_path / name / "run", calls(length, length)) for name, length in zip("abc", (50, 60, 70), strict=True)
    )
    page = export_html(last, "--baseline", first, "--baseline", second.parent, out=tmp_path / "page.html")
    places = ["/files/baseline-1/trace.txt", "/files/baseline-2/run"]
    assert page.manifest["flags"] == ["--baseline", places[0], "--baseline", places[1]] and "baseline run" in page.holds
    assert page.files[places[0]] == first.read_bytes()
    path, flags = page.unpack(tmp_path / "copy")
    copied = tickscope("diff", flags[3], path, "--format", "json").json
    assert copied["cores"] == tickscope("diff", second.parent, last, "--format", "json").json["cores"]

    apple = save(tmp_path, DUMP)
    assert "of another family" in run_export(last, "--baseline", apple, out="-", status=2).err
    assert "cannot open" in run_export(last, "--baseline", tmp_path / "absent", out="-", status=1).err
    refused = run_export(apple, "--baseline", apple, out="-", status=1)
    assert "the baseline cannot be compared" in refused.err and not refused.out
    assert "part of the input" in run_export(last, "--baseline", first, out=first, status=1).err


def test_the_markers_of_each_view(tmp_path):
    put_run(tmp_path / "run", lambda _, number: Job(trips=2 + number), ranks=1, dispatches=3)
    home = {"XDG_DATA_HOME": str(tmp_path / "data")}
    with viewer(tmp_path / "run", env=home) as client:
        for view, changes in (
            (0, [{"change": "add", "time": 5}]),
            (2, [{"change": "name", "time": 9, "name": "</script>"}]),
        ):
            client.ask("selectView", view=view)
            client.wait()
            stored = [client.ask("markers", **change)["file"] for change in changes]
    page = export_html(tmp_path / "run", out=tmp_path / "page.html", env=home)
    assert page.manifest["markers"] == [{"view": 0, "time": 5}, {"view": 2, "time": 9, "name": "</script>"}]
    assert "2 markers" in page.holds
    picked = export_html(tmp_path / "run", "--dispatch", 3, out=page.file, env=home)
    assert picked.manifest["markers"] == [{"view": 0, "time": 9, "name": "</script>"}]
    put(tmp_path / "data/tickscope" / stored[0], "{")
    damaged = export_html(tmp_path / "run", out=page.file, env=home)
    assert damaged.manifest["markers"] == [{"view": 0, "time": 5}] and "cannot be read" in damaged.holds


def test_the_markers_of_other_families(tmp_path):
    home = {"XDG_DATA_HOME": str(tmp_path / "data")}
    for time, trace in enumerate((save(tmp_path, DUMP), record(tmp_path / "npu", calls(50))), 1):
        with viewer(trace, env=home) as client:
            client.ask("markers", change="add", time=time)
        assert export_html(trace, out=tmp_path / "page.html", env=home).manifest["markers"] == [
            {"view": 0, "time": time}
        ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--format html --from 5", "--from and --to are not for html"),
        ("--format html --to 5", "--from and --to are not for html"),
        ("--format html --stacks samples", "--stacks is only for --format folded"),
        ("--format html --source-root .", "--source-root needs --with-source"),
        ("--format html --dispatch 1", "--dispatch is for AMD GPU thread traces"),
        ("--format folded --baseline .", "--baseline is only for --format html"),
        ("--format sqlite --with-source", "--with-source is only for --format html"),
        ("--format perfetto --source-root .", "--source-root is only for --format html"),
    ],
)
def test_flags_that_do_not_fit(tmp_path, words, message):
    assert message in tickscope("export", save(tmp_path, DUMP), "-o", tmp_path / "out", *words.split(), status=2).err
    assert not (tmp_path / "out").exists()


def test_a_failure_leaves_the_old_file(tmp_path):
    old = put(tmp_path / "out/page.html", "old")
    unreadable = put(tmp_path / "trace.txt", "00000000\n" * 16)
    assert run_export(unreadable, out=old, status=1).err == tickscope("info", unreadable, status=1).err
    trace = save(tmp_path, DUMP)
    for name, text in (("none.html", "<p>"), ("two.html", "<!--trace-->" * 2)):
        page = {"TICKSCOPE_PAGE": str(put(tmp_path / name, text))}
        assert "is not Tickscope's page" in run_export(trace, out=old, env=page, status=1).err
    assert "cannot open" in run_export(trace, out=old, env={"TICKSCOPE_PAGE": "absent"}, status=1).err
    assert "part of the input" in run_export(trace, out=trace, status=1).err
    own_page = shutil.copy(TINY_PAGE, tmp_path / "own.html")
    assert "part of the input" in run_export(trace, out=own_page, env={"TICKSCOPE_PAGE": str(own_page)}, status=1).err
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"] and trace.read_bytes() == DUMP


def test_the_page_is_found_beside_the_program_or_else_it_says_how_to_get_one(tmp_path):
    (tmp_path / "bin").mkdir()
    program = shutil.copy(PROGRAM, tmp_path / "bin/tickscope")
    (tmp_path / "link").symlink_to(program)
    command = [tmp_path / "link", "export", save(tmp_path, DUMP), "--format", "html", "-o", tmp_path / "page.html"]
    environment = os.environ | {"TICKSCOPE_PAGE": ""}
    refused = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert refused.returncode == 1 and "`./dev build wasm`" in refused.stderr and "Every package" in refused.stderr
    for place in ("bin/wasm", "share/tickscope"):
        put(tmp_path / place / "tickscope.html", f"{place}<!--trace-->")
        subprocess.run(command, env=environment, capture_output=True, check=True)
        assert (tmp_path / "page.html").read_text().startswith(place) and Exported(tmp_path / "page.html").files


@pytest.mark.parametrize("start", [DUMP, v3(chunk(0x2000, b"", length=1 << 38))], ids=["as it is", "rewritten"])
def test_a_trace_with_too_many_bytes_is_refused_before_it_is_read(tmp_path, start):
    trace = save(tmp_path, start)
    os.truncate(trace, 50_000_000_000)
    refused = run_export(trace, out="-", status=1)
    assert "its files have 50.0 GB or more, and a page can carry 360.0 MB" in refused.err and not refused.out
    assert all(way in refused.err for way in ("--dispatch", "--run", "`tickscope view`", "perfetto"))


def test_html_is_in_the_help_the_manual_and_the_completions():
    assert "\n  html       one file with the viewer" in tickscope("export", "--help").out
    assert "--format is missing: html, " in tickscope("export", ".", status=2).err
    for words in (["manual"], *(["completions", shell] for shell in ("bash", "zsh", "fish"))):
        text = tickscope(*words).out.replace("\\-", "-")
        assert "html" in text and "with-source" in text
