"""The copy of a thread trace in an HTML file gives the original's results, with no code object and no LLVM."""

import gzip
import json
import random
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from gpu.capture import (
    ADD,
    MUL,
    WAVE,
    code,
    code_json,
    encode,
    listing_rows,
    put,
    put_capture,
    put_decoded,
    put_object,
    put_results,
    put_stream,
    stats_csv,
    stream,
    wave_json,
)
from gpu.containers import BASE, NO_INSTRUCTIONS, pipeline, run_at, small_profile, small_rgp
from gpu.portable import INDEX, REPORTS, assert_same, copy_of
from gpu.runs import Job, as_hosts, put_run
from gpu.timed import LOAD, Wave, looped, put_timed
from gpu.writer import assemble, random_run, rgp
from gpu.writer.toolchain import compile_hip
from html_export import run_export
from support import CORPUS, needs_corpus, tickscope
from viewer_client import viewer

ALL = [*REPORTS, "dump records"]


def raw_folder(folder):
    return put_capture(folder), [], ADD


def one_stream(folder):
    put_stream(put_capture(folder), dispatch=2)
    return put_stream(folder, engine=1), [], ADD


def compressed(folder):
    put(folder / "synthetic_7_shader_engine_0_1.att.gz", gzip.compress(stream()))
    put(folder / "synthetic_gfx950_code_object_id_1.out.gz", gzip.compress(code().image))
    return folder, [], ADD


def guessed_load(folder):
    put_stream(folder, stream(announces_load=False))
    put_object(folder)
    return folder, [], '"load_address_guessed": true'


def load_from_results(folder):
    put_stream(folder, stream(announces_load=False))
    put_object(folder)
    put_results(folder, "db")
    return folder, [], ADD


def name_from_results(folder):
    put_stream(folder)
    put_results(folder, "json", symbol="_Z5scalev")
    return folder, [], "scale()"


def object_in_a_library(folder):
    library = put(folder.parent / "elsewhere/libk.so", bytes(4096) + code().image)
    put_stream(folder)
    put_results(folder, "db", uri=f"file://{library}#offset=4096&size={len(code().image)}")
    return folder, [], "libk.so"


def doubted_object(folder):
    put_stream(folder)
    put_object(folder, prefix="other")
    return folder, [], "may be another process's"


def named_objects(folder):
    put_object(folder.parent / "objects", code(MUL))
    return put_capture(folder), ["--code-objects", folder.parent / "objects"], MUL


def named_listing(folder):
    listing = put(folder.parent / "k.csv", stats_csv(listing_rows(MUL)))
    return put_capture(folder), ["--listing", listing], "/src/inner.h"


def listing_above(folder):
    put_decoded(folder)
    return put_stream(folder / "a/b").parent, [], "/src/inner.h"


def named_counters(folder):
    put_decoded(folder, {"filenames.json": {"gfxip": 9, "counter_names": ["SQ_WAVES"]}})
    put_stream(folder, stream(waves=f"{WAVE}; @224 perf c0=1; @288 perf c0=4"))
    return folder, [], "SQ_WAVES"


def another_chip(folder):
    return put_capture(folder), ["--chip", "gfx942", "--rules", "0.1.7"], '"chip": "gfx942"'


def cut_stream_and_its_copy(folder):
    for below in ("run", "run copy"):
        put_object(folder / below)
        put_stream(folder / below, stream()[:-3])
    return folder, [], "[COPY]"


def no_waves(folder):
    return put_stream(folder, encode("signature")).parent, [], "No wave ran"


def decoded(folder):
    put_decoded(folder)
    put_results(folder, "json")
    return folder, [], '"form": "decoded"'


def one_engine_of_decoded(folder):
    names = {str(engine): {"0": {"0": {"0": [f"se{engine}_sm0_sl0_wv0.json"]}}} for engine in (0, 1)}
    changes = {"se1_sm0_sl0_wv0.json": wave_json(), "filenames.json": {"gfxip": 9, "wave_filenames": names}}
    return put_decoded(folder, changes), ["--engine", 1], '"warnings": []'


def wave_file_with_a_named_listing(folder):
    listing = put(folder.parent / "lost.json", json.dumps(code_json(listing_rows(MUL))))
    return put_decoded(folder, {"code.json": None}) / "se0_sm0_sl0_wv0.json", ["--listing", listing], MUL


def decoded_without_waves(folder):
    return put_decoded(folder, {"se0_sm0_sl0_wv0.json": None}), [], "only the totals of its listing are left"


def totals(folder):
    return put(folder / "stats_ui_output_agent_7_dispatch_1.csv", stats_csv()), [], '"form": "totals"'


def rgp_capture(folder):
    return put(folder / "synthetic.rgp", small_rgp(vgprs=96)), [], '"vgprs": 96'


def rgp_without_instructions(folder):
    chunks = [rgp.code_objects(pipeline()), rgp.load_events((1, BASE)), *rgp.engine(0, run_at(BASE, NO_INSTRUCTIONS))]
    return put(folder / "synthetic.rgp", rgp.capture(*chunks)), [], "RADV_THREAD_TRACE_INSTRUCTION_TIMING"


def rgp_without_a_header(folder):
    objects = rgp.code_objects(rgp.pipeline_object(1, rgp.Stage(code(chip="gfx90a"), wave_size=64)))
    chunks = rgp.engine(0, run_at(BASE, WAVE, "gfx90a")[8:], "gfx9", 1)
    return put(folder / "synthetic.rgp", rgp.capture(objects, rgp.load_events((1, BASE)), *chunks)), [], ADD


def folder_of_containers(folder):
    put(folder / "synthetic.rgp.gz", gzip.compress(small_rgp()))
    put(folder / "profile.pkl", small_profile(MUL))
    return folder, [], "by_hand"


def one_kernel_of_a_profile(folder):
    return put(folder / "profile.pkl", small_profile()), ["--kernel", "by_hand"], "by_hand"


KINDS = [
    raw_folder,
    one_stream,
    compressed,
    guessed_load,
    load_from_results,
    name_from_results,
    object_in_a_library,
    doubted_object,
    named_objects,
    named_listing,
    listing_above,
    named_counters,
    another_chip,
    cut_stream_and_its_copy,
    no_waves,
    decoded,
    one_engine_of_decoded,
    wave_file_with_a_named_listing,
    decoded_without_waves,
    totals,
    rgp_capture,
    rgp_without_instructions,
    rgp_without_a_header,
    folder_of_containers,
    one_kernel_of_a_profile,
]


@pytest.mark.parametrize("make", KINDS)
def test_each_kind_of_input(make, tmp_path):
    """`sign` is what the original prints only if the case is what its name says."""
    trace, flags, sign = make(tmp_path / "in/trace")
    copy = copy_of(trace, tmp_path / "copy", *flags)
    assert sign in assert_same(trace, copy, *flags, commands=ALL)
    assert b"\x7fELF" not in copy.content and b"SQLite" not in copy.content


@pytest.mark.parametrize(("cwd", "path"), [("code", "."), ("", "code"), ("", "code/"), ("code", "../code")])
def test_any_spelling_of_the_path(cwd, path, tmp_path):
    """The folder's name is also a word of the warning."""
    put_stream(put_capture(tmp_path / "code"), dispatch=2, prefix="other")
    copy = copy_of(path, tmp_path / "copy", cwd=tmp_path / cwd)
    assert "--code-objects" in assert_same(tmp_path / "code", copy, commands=["info"])


def test_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "run.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in put_capture(tmp_path / "in").iterdir():
            archive.write(file, f"run/{file.name}")
        archive.writestr("run/synthetic.rgp", small_rgp(MUL))
    copy = copy_of(tmp_path / "run.zip", tmp_path / "copy")
    printed = assert_same(tmp_path / "run.zip", copy, commands=ALL, parent=tmp_path / "run.zip")
    assert ADD in printed and MUL in printed


def test_inlined_frames_keep_their_functions(tmp_path):
    source = """
    __attribute__((device, always_inline)) inline float twice(float x) { return x * x + x; }
    __attribute__((global)) void scale(float *values) { values[0] = twice(values[1]); }
    """
    kernel = compile_hip("gfx950", put(tmp_path / "k.hip", source))
    kernel = replace(kernel, symbols={"scale": kernel.symbols["_Z5scalePf"]})
    put_object(tmp_path / "trace", kernel)
    put_stream(tmp_path / "trace", stream(kernel, "@100 wave_start; @120 issue; inst smem; @200 wave_end"))
    copy = copy_of(tmp_path / "trace", tmp_path / "copy")
    printed = assert_same(tmp_path / "trace", copy, commands=[*ALL, "stats --by function"])
    assert '"twice"' in printed and "k.hip" in printed


def viewer_replies(path, *flags):
    with viewer(path, *flags) as client:
        listing = client.ask("code")
        functions = listing["functions"]
        replies = [listing | {"files": [Path(file).name for file in listing["files"]]}]
        for query, members in [("totals", {}), ("liveCounts", {})]:
            replies += [client.ask(query, **members), client.binary]
        for label in range(functions[0]["firstLabel"], functions[0]["firstLabel"] + 4):
            replies += [client.ask(query, label=label) for query in ("instruction", "liveSet")]
    assert not any("error" in reply for reply in replies if isinstance(reply, dict))
    return replies


def test_resources_a_diff_and_the_viewer(tmp_path):
    for name, stall in (("before", 100), ("after", 300)):
        body = looped(f"{LOAD}\ns_waitcnt vmcnt(0) ! stall={stall}\n{ADD}", 5)
        put_timed(tmp_path / name, body, [Wave(), Wave(simd=1)], vgprs=300, scratch=4)
    before, after = (copy_of(tmp_path / name, tmp_path / f"copy-{name}") for name in ("before", "after"))
    printed = assert_same(tmp_path / "after", after, commands=["info", "stats", "explain --show all", *REPORTS])
    assert '"vgprs": 304' in printed and '"scratch_bytes": 4' in printed
    wanted = tickscope("diff", tmp_path / "before", tmp_path / "after", "--format", "json").out
    found = tickscope("diff", before.path, after.path, "--format", "json", "--llvm", "none").out
    for copy in (before, after):
        found = found.replace(str(copy.path.parent), str(tmp_path))
    assert found == wanted and "time_change_percent" in found
    assert viewer_replies(after.path, *after.flags) == viewer_replies(tmp_path / "after")


def test_equal_instructions_keep_their_own_descriptors(tmp_path):
    for name, vgprs in (("a", 64), ("b", 256)):
        put_timed(tmp_path / "trace" / name, looped(ADD, 3), [Wave()], vgprs=vgprs)
        (first,) = (tmp_path / "trace" / name).glob("*.att")
        put(first.with_name(first.name.replace("_1.att", "_2.att")), first.read_bytes())
    copy = copy_of(tmp_path / "trace", tmp_path / "copy")
    assert len(copy.rows_of("function")) == 1
    for trace in (tmp_path / "trace", copy.path):
        explained = tickscope("explain", trace, "--format", "json").json["dispatches"]
        assert [each["occupancy"]["vgprs"] for each in explained] == [64, 256, 64, 256]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """8 ranks on 2 hosts. Odd dispatches gather, and even ones reduce."""
    jobs = [Job("reduce"), Job("gather")]
    return put_run(tmp_path_factory.mktemp("run"), lambda _, number: jobs[number % 2], dispatches=4, layout=as_hosts)


@pytest.mark.parametrize(
    ("picks", "dispatches", "kernels"),
    [
        ("", 32, 2),
        ("--process host1 --agent 21954 --dispatch 3", 1, 1),
        ("--dispatch 1 --dispatch 2 --kernel reduce --engine 0", 8, 1),
    ],
)
def test_a_copy_holds_only_what_was_picked(run, picks, dispatches, kernels, tmp_path):
    copy = copy_of(run, tmp_path, *picks.split())
    commands = ["info", "info --format json", "stats --by kernel --format json", "explain"]
    assert "host1" in assert_same(run, copy, *picks.split(), commands=commands)
    assert len(copy.exported.files) == dispatches + 1
    assert len(copy.rows_of("function")) == kernels
    assert (b"host0" in copy.content) == (dispatches > 1)
    assert f"the thread trace of {dispatches} dispatch" in copy.exported.holds


def test_a_copy_tells_nothing_of_other_code_or_of_its_folder(tmp_path):
    kernel = assemble("gfx950", f"function scale\n{ADD}\ns_waitcnt vmcnt(0)\ns_endpgm\nfunction unrun\n{MUL}\ns_endpgm")
    trace = put_capture(tmp_path / "private/trace", kernel)
    put_stream(trace, dispatch=2, prefix="lost")
    put_results(trace, "json", uri=f"file:///home/someone/k.out#size={len(kernel.image)}")
    copy = copy_of(trace, tmp_path / "copy")
    assert ADD.encode() in copy.content and copy.rows_of("warning")
    assert not [word for word in (MUL, "unrun", "private", "someone") if word.encode() in copy.content]


def test_threads_do_not_change_the_index(run, tmp_path):
    first, second = (copy_of(run, tmp_path / str(threads), "--threads", threads) for threads in (1, 4))
    assert first.rows == second.rows


def test_a_copy_can_be_copied_and_picked_from(run, tmp_path):
    first = copy_of(run, tmp_path / "first")
    second = copy_of(first.path, tmp_path / "second", "--dispatch", 2, "--llvm", "none")
    assert "reduce" in assert_same(run, second, "--dispatch", 2)


def source_texts(copy):
    """Of the inlined file and of its caller."""
    with viewer(copy.path, *copy.flags) as client:
        label = client.ask("code")["functions"][0]["firstLabel"]
        return [client.ask("source", label=label, depth=depth) and client.binary for depth in (0, 1)]


@pytest.mark.parametrize("has_stream", [False, True])
def test_source_text_comes_only_on_request(has_stream, tmp_path):
    saved = {"source_0_k.hip": "saved text", "source_1_unused.h": "unused text"}
    put_decoded(tmp_path / "trace", saved | {"snapshots.json": {"/": {"src": {"k.hip": "source_0_k.hip"}}}})
    put(tmp_path / "trace/inner.h", "working text")
    if has_stream:
        put_stream(tmp_path / "trace")
    assert b" text" not in copy_of(tmp_path / "trace", tmp_path / "without").content
    copy = copy_of(tmp_path / "trace", tmp_path / "with", "--with-source")
    assert source_texts(copy) == [b"working text", b"saved text"]
    assert b"unused text" not in copy.content and "that rocprofv3 saved" in copy.exported.holds


def test_a_file_that_is_no_trace_is_not_exported(tmp_path):
    put_stream(tmp_path / "trace", b"not a trace at all")
    assert "no usable trace" in run_export(tmp_path / "trace", out=tmp_path / "page.html", status=1).err
    assert not (tmp_path / "page.html").exists()


@pytest.mark.parametrize("chip", ["gfx950", "gfx1030", "gfx1100", "gfx1201"])
def test_random_and_damaged_streams(chip, tmp_path):
    for number, noise in enumerate([0, 0.01, 0.2], 1):
        made = random_run(chip, 11, waves=6, length=150, noise=noise)
        put_stream(tmp_path / "trace", made.content, dispatch=number)
    flags = ["--listing", put(tmp_path / "trace/listing.csv", made.listing)]
    copy = copy_of(tmp_path / "trace", tmp_path / "copy", *flags)
    assert "JUMP" in assert_same(tmp_path / "trace", copy, *flags, commands=ALL)


def changed_rows(rows, chance):
    """With one row lost, doubled or moved, or one cell wrong."""
    rows = [list(row) for row in rows]
    row = rows.pop(at := chance.randrange(len(rows)))
    change = chance.choice(["lose", "double", "move", "cell", "cell", "cell"])
    if change == "cell":
        row[chance.randrange(len(row))] = chance.choice([0, 1, 2, 5000, 2**32, 2**64 - 1, -1, "", "\x1b[2J", None, []])
    if change != "lose":
        rows.insert(chance.randrange(len(rows)) if change == "move" else at, row)
    if change == "double":
        rows.insert(at, row)
    return rows


def test_a_changed_index_is_read_or_refused(tmp_path):
    put_decoded(put_capture(tmp_path / "trace"), dispatch=2)
    put(tmp_path / "trace/synthetic.rgp", small_rgp())
    copy = copy_of(tmp_path / "trace", tmp_path / "copy")
    rows, chance, statuses = copy.rows, random.Random(3), set()
    for _ in range(40):
        put(copy.path / INDEX, json.dumps(changed_rows(rows, chance)))
        result = tickscope("explain", copy.path, status=(0, 1))
        assert "\x1b" not in result.out + result.err
        assert result.status == 0 or "error: " in result.err
        statuses.add(result.status)
    assert statuses == {0, 1}


def test_limits_of_the_index(tmp_path):
    copy = copy_of(put_capture(tmp_path / "trace"), tmp_path / "copy")
    first, *rest = copy.rows

    def with_frames(count, status):
        frames = [["frame", "k.hip", 1, "", caller] for caller in range(count)]
        put(copy.path / INDEX, json.dumps([first, *frames, *rest]))
        return tickscope("stats", copy.path, status=status)

    assert ADD in with_frames(512, status=0).out
    assert "row 513 makes no sense" in with_frames(513, status=1).err
    put(copy.path / INDEX, json.dumps([first]))
    assert "lists no dispatch" in tickscope("stats", copy.path, status=1).err


def real_captures():
    groups = ["att", "containers", "rocprofv3", "series"] if CORPUS else []
    return [case for group in groups for case in sorted((CORPUS / group).glob("*/"))]


@needs_corpus
@pytest.mark.parametrize("case", real_captures(), ids=lambda case: case.name)
def test_real_captures(case, tmp_path):
    if tickscope("info", case, status=(0, 1)).status:
        assert "error: " in run_export(case, out=tmp_path / "page.html", status=1).err
        return
    assert '"dispatch"' in assert_same(case, copy_of(case, tmp_path))
