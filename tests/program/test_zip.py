"""Any input inside a zip archive gives what it gives when unpacked."""

import io
import random
import warnings
import zipfile

import pytest

import faults
from apple.support import trace_of
from apple.writer import Recorder
from gpu.capture import put, put_capture, put_decoded, put_stream, stats_csv, stream
from npu.writer.demo import write_demo
from support import CORPUS, PROGRAM, capped, needs_code_objects, needs_corpus, tickscope
from viewer_client import viewer


def zip_bytes(files, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method, compresslevel=1) as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of a name that comes twice
        for name, data in files:
            archive.writestr(name, data)
    return content.getvalue()


def files_of(folder, prefix=""):
    paths = [path for path in sorted(folder.rglob("*")) if path.is_file() and "expected" not in path.parts]
    return [(prefix + path.relative_to(folder).as_posix(), path.read_bytes()) for path in paths]


def assert_same(folder, archive, *command, inside=""):
    """Also the warnings, but for the path."""
    wanted = tickscope(command[0], folder, *command[1:])
    got = tickscope(command[0], archive, *command[1:])
    assert got.out.replace(f"{archive}{inside}", str(folder)) == wanted.out and wanted.out.count("\n") > 1
    assert got.codes == wanted.codes


def write_ranks(folder):
    for rank in (0, 1):
        put_stream(put_capture(folder / f"rank{rank}", prefix=f"synthetic{rank}"), prefix=f"synthetic{rank}", engine=1)


def write_kdebug(folder):
    put(folder / "deep/a.ktrace", trace_of(Recorder().switch(701).call(5).switch(700)))
    put(folder / "notes.txt", "not a trace")


KINDS = {
    "ranks": (write_ranks, ("dump", "records")),
    "decoded": (put_decoded, ("stats", "--format=csv")),
    "renamed": (lambda folder: [put(folder / f"e{i}.bin", stream()) for i in (0, 1)], ("dump", "waves")),
    "kdebug": (write_kdebug, ("dump", "events")),
    "results": (lambda folder: write_demo(folder, PROGRAM), ("stats", "--format=csv")),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_input_in_archives_as_programs_write_them(kind, tmp_path):
    write, command = KINDS[kind]
    write(folder := tmp_path / "run")
    files = files_of(folder, "run/")
    random.Random(kind).shuffle(files)
    litter = [("run/", b""), ("run/.DS_Store", b"x"), ("__MACOSX/run/._1_7_shader_engine_0_1.att", b"x")]
    for name, content in {
        "flat.zip": zip_bytes(files_of(folder)),
        "stored.ZIP": zip_bytes(files_of(folder, "./"), zipfile.ZIP_STORED),
        "from a mac.zip": zip_bytes(litter + files),
        "no ending": zip_bytes((name.replace("/", "\\"), data) for name, data in files),
    }.items():
        inside = "" if name in ("flat.zip", "stored.ZIP") else "/run"
        assert_same(folder, put(tmp_path / name, content), *command, inside=inside)


@needs_corpus
@pytest.mark.parametrize(
    ("case", "command"),
    [
        pytest.param("att/gfx942-load-dword", ("stats", "--format=csv"), marks=needs_code_objects),
        ("att/gfx942-load-dword", ("dump", "records")),
        ("att/gfx1100-barrier", ("dump", "waves")),
        ("aie-events/matmul-strix-full", ("dump", "spans")),
        ("aie-events/addone-event-pc-overrun", ("dump", "pcs")),
        ("aie-newer/swapped-ports", ("dump", "deltas")),
    ],
)
def test_real_captures(case, command, tmp_path):
    assert_same(CORPUS / case, put(tmp_path / "a.zip", zip_bytes(files_of(CORPUS / case))), *command)


def test_an_archive_of_one_file_is_that_file(tmp_path):
    archive = put(tmp_path / "a.zip", zip_bytes([("some/where/my numbers.csv", stats_csv())]))
    wanted = tickscope("stats", put(tmp_path / "my numbers.csv", stats_csv()), "--format=csv").out
    assert tickscope("stats", archive, "--format=csv").out == wanted


def test_a_path_may_lead_into_an_archive(tmp_path):
    write_ranks(tmp_path / "run")
    archive = put(tmp_path / "a.zip", zip_bytes(files_of(tmp_path / "run")))
    for part in ("rank1", "rank0/../rank1/", "rank1/synthetic1_7_shader_engine_0_1.att"):
        found = tickscope("info", f"a.zip/{part}", "--format=json", cwd=tmp_path).json["dispatches"]
        assert [(each["process"], each["kernel"]) for each in found] == [("synthetic1", "scale")]
    compared = tickscope("diff", archive / "rank0", archive / "rank1", "--format=json").json
    assert compared["kernels"][0]["verdict"] == "same"
    assert "No such file" in tickscope("info", archive / "rank2", status=1).err


def test_the_kdebug_commands_read_an_archive(tmp_path):
    write_kdebug(tmp_path / "run")
    archive = put(tmp_path / "a.zip", zip_bytes(files_of(tmp_path / "run")))
    wanted = tickscope("kdebug", "kevents", tmp_path / "run").out
    assert wanted and tickscope("kdebug", "kevents", archive).out == wanted


def test_nothing_outside_an_archive_is_read_or_written(tmp_path):
    """The code object lies beside the archive, where a member's path and the search for listings would lead."""
    put_capture(tmp_path / "work")
    (raw,) = (tmp_path / "work").glob("*.att")
    archive = put(tmp_path / "work/a.zip", zip_bytes([(f"../{raw.name}", stream()), ("/../../evil", b"x")]))
    put(tmp_path / "work/stats_ui_output_agent_7_dispatch_1.csv", stats_csv())
    before = sorted(tmp_path.rglob("*"))
    result = tickscope("info", archive, "--format=json", env={"TMPDIR": str(tmp_path)})
    assert [each["kernel"] for each in result.json["dispatches"]] != ["scale"] and "NO_CODE" in result.codes
    assert "No such file" in tickscope("info", f"{archive}/../{raw.name}", status=1).err
    assert sorted(tmp_path.rglob("*")) == before


def test_an_export_does_not_replace_the_archive(tmp_path):
    archive = put(tmp_path / "a.zip", content := zip_bytes(files_of(put_capture(tmp_path / "run"))))
    assert "part of the input" in tickscope("export", archive, "--format=perfetto", "-o", archive, status=1).err
    assert archive.read_bytes() == content


def test_saved_sources_and_markers_are_those_of_the_unpacked_capture(tmp_path):
    put_decoded(tmp_path / "run")
    (folder,) = {path.parent for path in tmp_path.rglob("code.json")}
    put(folder / "snapshots.json", '{"/": {"src": {"inner.h": "source_0_inner.h"}}}')
    put(folder / "source_0_inner.h", "saved text\n")
    archive = put(tmp_path / "a.zip", zip_bytes(files_of(tmp_path / "run")))
    tickscope("export", archive, "--format=rcv", "-o", tmp_path / "out")
    assert [path.read_text() for path in (tmp_path / "out").rglob("source_0_*")] == ["saved text\n"]
    keys = set()
    for path in (tmp_path / "run", archive):
        with viewer(path, env={"XDG_DATA_HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}) as client:
            keys.add(client.ask("markers")["file"])
    assert len(keys) == 1 and "0000000000000000" not in keys.pop()


def test_a_cut_or_foreign_archive_gets_a_clear_error(tmp_path):
    whole = zip_bytes(files_of(put_capture(tmp_path / "run")))
    encrypted = bytearray(whole)
    encrypted[whole.index(b"PK\1\2") + 8] |= 1
    for content, cause in [
        (whole[: len(whole) // 2], "cut off or damaged"),
        (whole[:-10], "cut off or damaged"),
        (encrypted, "is encrypted"),
        (zip_bytes(files_of(tmp_path / "run"), zipfile.ZIP_BZIP2), "only deflate"),
        (zip_bytes([("a.txt", "words"), ("b/c.png", "more")]), "holds no trace"),
        (zip_bytes([("inner.zip", whole)]), "inner.zip is a zip archive inside another"),
        (zip_bytes([("first.zip", whole), ("second.ZIP", whole)]), "unpack the outer one"),
        (zip_bytes([("runs/first.zip", whole), ("runs/notes.txt", "words")]), "unpack the outer one"),
    ]:
        assert cause in tickscope("info", put(tmp_path / "a.zip", content), status=1).err
    assert "give its own path" in tickscope("info", put(tmp_path / "downloads/a.zip", whole).parent, status=1).err


def test_a_damaged_member_is_named(tmp_path):
    content = bytearray(zip_bytes(files_of(put_capture(tmp_path / "run"))))
    content[content.index(b"PK\1\2") + 16] ^= 1  # the stream's checksum
    content[content.index(b"PK\3\4") + 14] ^= 1
    result = tickscope("stats", put(tmp_path / "a.zip", content), "--strict", status=1)
    assert "a.zip/synthetic_7_shader_engine_0_1.att" in result.err


@pytest.mark.parametrize("seed", range(8))
def test_an_archive_is_searched_as_its_folder_is(seed, tmp_path):
    """Names that sort around the slash, or start as another does, would upset a search among sorted paths."""
    rng = random.Random(seed)
    for dispatch in range(1, 13):
        parts = rng.choices(["a", "a.b", "a b", "a-", "ab", "é"], k=rng.randrange(4))
        put_stream(tmp_path.joinpath("run", *parts), dispatch=dispatch)
    put_stream(tmp_path / "run", dispatch=99)
    files = files_of(tmp_path / "run")
    files += files[:2]
    rng.shuffle(files)
    assert_same(tmp_path / "run", put(tmp_path / "run.zip", zip_bytes(files)), "info", "--format=json")


@pytest.mark.release_only
def test_many_members_and_deep_folders_take_little_time(tmp_path):
    files = [(f"{'d/' * (i % 200)}{i}.txt", b"") for i in range(20_000)]
    assert "holds no trace" in capped("info", put(tmp_path / "a.zip", zip_bytes(files, zipfile.ZIP_STORED))).err


def test_injected_failures(tmp_path):
    write_kdebug(tmp_path / "apple")
    put(tmp_path / "in/gpu.zip", zip_bytes(files_of(put_capture(tmp_path / "run"), "a/b/")))
    put(tmp_path / "in/apple.zip", zip_bytes(files_of(tmp_path / "apple")))
    assert not faults.sweep(tmp_path / "in", ["stats in/gpu.zip --format csv", "kdebug kevents in/apple.zip"])
