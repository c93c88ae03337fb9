"""Stray copies count once, with a warning. Other runs with the same names are not copies."""

import shutil

import pytest

from gpu.capture import WAVE, hits, put, put_capture, put_decoded, put_stream, stats_csv, stream, totals
from support import CORPUS, copy_case, dispatches, needs_corpus, stats

MARKS = ["{} (1)", "{}(2)", "{} copy", "{} copy 2", "{} - Copy", "{} - Kopie (2)", "{} (another copy)", "{}_copy"]
STATS = "stats_ui_output_agent_7_dispatch_1.csv"


def other_run():
    """The same size and totals as stream()."""
    return stream(waves=WAVE.replace("@220", "@224"))


def copy(path, mark):
    return (shutil.copytree if path.is_dir() else shutil.copy)(path, path.with_stem(mark.format(path.stem)))


@pytest.mark.parametrize("mark", [*MARKS, "Copy of {}"])
@pytest.mark.parametrize(
    "name", ["synthetic_7_shader_engine_0_1.att", "k_v0_se0.att", "shader_engine_0_a.att", "my k.att"]
)
def test_a_copied_stream(name, mark, tmp_path):
    original = put_stream(put_capture(tmp_path)).rename(tmp_path / name)
    copied = copy(original, mark)
    result = stats(tmp_path)
    assert (hits(result), result.codes) == (totals(), {"COPY"}) and f"{copied} is a copy of {original}," in result.err
    assert hits(stats(original, "--strict")) == totals()
    assert stats(copied).total("Hitcount") == 2


@pytest.mark.parametrize("mark", MARKS)
@pytest.mark.parametrize("form", ["decoded", "totals"])
def test_copies_of_the_other_forms(form, mark, tmp_path):
    copy(put_decoded(tmp_path) if form == "decoded" else put(tmp_path / STATS, stats_csv()), mark)
    result = stats(tmp_path)
    assert (hits(result), result.codes) == (totals(), {"COPY"})


def put_all_forms(folder, content=None):
    put_stream(put_capture(folder / "host"), content, engine=1)
    put_decoded(folder)
    put(folder / STATS, stats_csv())
    return folder


@pytest.mark.parametrize("target", ["run/backup", "run copy", "run (2)", "a.old"])
def test_a_copied_folder(target, tmp_path):
    shutil.copytree(put_all_forms(tmp_path / "run"), tmp_path / "aside")
    (tmp_path / "aside").rename(tmp_path / target)
    result = stats(tmp_path)
    assert (hits(result), result.codes) == (totals(waves=2), {"COPY"}) and "7 files are copies" in result.err


@pytest.mark.parametrize("names", [("before", "after"), ("rank0", "rank1"), ("folder", "golden")])
def test_folders_that_are_named_apart_both_count(names, tmp_path):
    for name in names:
        put_all_forms(tmp_path / "old copy" / name)
    assert hits(stats(tmp_path, "--strict")) == totals(waves=4)


def test_a_copy_of_some_engines_gives_way_to_the_whole(tmp_path):
    put_stream(put_capture(tmp_path / "whole"), other_run(), engine=1)
    put_stream(tmp_path / "bak", other_run(), engine=1)
    assert [(each["path"], each["waves"]) for each in dispatches(tmp_path)] == [(str(tmp_path / "whole"), 2)]


def test_runs_that_differ_in_one_engine_both_count(tmp_path):
    put_all_forms(tmp_path / "first")
    put_all_forms(tmp_path / "second", other_run())
    assert len(other_run()) == len(stream())
    assert hits(stats(tmp_path, "--strict")) == totals(waves=4)


def test_a_name_alone_makes_no_copy(tmp_path):
    put(copy(put_stream(put_capture(tmp_path)), "{} (1)"), other_run())
    result = stats(tmp_path)
    assert hits(result) == totals(waves=2) and "COPY" not in result.codes


@needs_corpus
def test_copies_of_a_real_capture(tmp_path):
    folder = copy_case("gfx950-mxfp4-skinny", tmp_path / "run")
    alone = stats(folder)
    for number, file in enumerate(sorted(folder.glob("*.att"))):
        copy(file, MARKS[number])
    copy_case("gfx950-mxfp4-skinny", folder / "old")
    result = stats(folder)
    assert (result.out, result.codes) == (alone.out, alone.codes | {"COPY"})
    assert len(dispatches(folder)) == 1


@needs_corpus
def test_real_runs_with_the_same_names():
    assert "COPY" not in stats(CORPUS / "series", "--llvm", "none").codes
