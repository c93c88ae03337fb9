"""The copy of an NPU trace in an HTML page gives the same results, and holds no more than it needs."""

import shutil

import pytest

from html_export import check_copy, export_html
from support import CORPUS, PROGRAM, needs_corpus, tickscope

from .event_support import CORE, calls, put, record
from .test_event_designs import addressed, functions, put_elfs
from .writer.demo import write_demo
from .writer.event_designs import lowered_mlir
from .writer.events import Unit


def names(page):
    return {place.rpartition("/")[2]: len(content) for place, content in page.files.items()}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    write_demo(folder := tmp_path_factory.mktemp("npu") / "results", PROGRAM)
    return folder


def test_results_with_their_scripts_log_and_elf(tmp_path, results):
    results = shutil.copytree(results, tmp_path / "results")
    page = check_copy(results, "--clock-mhz", "1000", folder=tmp_path)
    assert set(names(page)) == {path.name for path in results.iterdir()} - {"control.elf", "xrt.ini"}
    assert "run logs" in page.holds and "ELF" not in page.holds
    elf = shutil.move(results / "control.elf", put(tmp_path / "build/other", "").parent)
    page = check_copy(results, "--elf", elf, folder=tmp_path)
    assert page.manifest["flags"] == ["--elf", "/files/trace/build/control.elf"] and "ELF" in page.holds
    one = min(results.glob("dtrace_dump*"))
    assert [name for name in names(check_copy(one, folder=tmp_path)) if name.startswith("dtrace_dump")] == [one.name]
    check_copy(shutil.make_archive(tmp_path / "results", "zip", tmp_path, "results"), folder=tmp_path)


def test_scripts_that_are_given(tmp_path, results):
    results = shutil.copytree(results, tmp_path / "a/b/results")
    (scripts := tmp_path / "c/scripts").mkdir(parents=True)
    for script in results.glob("*.ct"):
        shutil.move(script, scripts)
    page = check_copy(results, "--ct", scripts, folder=tmp_path)
    assert page.manifest["flags"] == ["--ct", "/files/extra-1/scripts"]
    check_copy(min(results.glob("dtrace_dump*")), "--ct", min(scripts.iterdir()), folder=tmp_path)


def test_a_baseline_finds_the_scripts_that_lie_with_the_later_trace(tmp_path, results):
    after = shutil.copytree(results, tmp_path / "after")
    before = shutil.copytree(results, tmp_path / "before", ignore=shutil.ignore_patterns("*.ct"))
    page = export_html(after, "--ct", after, "--baseline", before, out=tmp_path / "page.html")
    path, (*flags, _, baseline) = page.unpack(tmp_path / "copy")
    assert page.manifest["flags"] == ["--ct", "/files/trace/after", "--baseline", "/files/baseline-1/before"]
    copied = tickscope("diff", baseline, path, *flags, "--format", "json").json
    assert copied["programs"] == tickscope("diff", before, after, "--ct", after, "--format", "json").json["programs"]


def test_a_result_keeps_its_turn_among_the_scripts_for_inferences(tmp_path, results):
    folder = tmp_path / "series"
    for number, (script, result) in enumerate(
        zip(sorted(results.glob("*.ct")), sorted(results.glob("dtrace_dump*")), strict=True)
    ):
        if number < 3:
            put(folder / f"aie_dtrace_ctx_1_DPU_inference_{number + 1}.ct", script.read_text())
            last = put(folder / result.name, result.read_text())
    sizes = names(check_copy(last, folder=tmp_path))
    assert [size > 0 for name, size in sorted(sizes.items()) if name.startswith("dtrace_dump")] == [False, False, True]


def test_of_a_build_folder_only_the_design_that_fits(tmp_path):
    trace = record(tmp_path / "run", calls(50, 60), design=False)
    assert set(names(check_copy(trace, folder=tmp_path))) == {"trace.txt"}
    put(tmp_path / "run/build/other.mlir", lowered_mlir([Unit(column=3, row=4, events=["LOCK_STALL"])]))
    assert set(names(check_copy(trace, folder=tmp_path))) == {"trace.txt", "other.mlir"}
    put(tmp_path / "run/build/a.prj/fits.mlir", lowered_mlir([CORE]))
    put(tmp_path / "run/notes.mlir", "no design")
    page = check_copy(trace.parent, "--clock-mhz", "1800", folder=tmp_path)
    assert set(page.files) == {"/files/trace/run/trace.txt", "/files/trace/run/build/a.prj/fits.mlir"}
    put(tmp_path / "run/rival.mlir", lowered_mlir([Unit(events=["LOCK_STALL"])]))
    assert set(names(check_copy(trace, folder=tmp_path))) == {"trace.txt", "fits.mlir", "rival.mlir"}
    for given in (put(tmp_path / "designs/given.txt.mlir", lowered_mlir([CORE])), tmp_path / "designs"):
        assert set(names(check_copy(trace, "--design", given, folder=tmp_path))) == {"trace.txt", "given.txt.mlir"}


def test_of_the_programs_only_those_of_traced_cores(tmp_path):
    trace, elfs = addressed(tmp_path / "run", (0, 1), shift=1), put_elfs(tmp_path / "run", 0, 1, 2)
    for flags in ((), ("--elf", elfs), ("--elf", elfs / "main_core_1_2.elf")):
        page = check_copy(trace, *flags, folder=tmp_path)
        assert functions(page.path, *page.flags) == functions(trace, *flags) and "machine code" in page.holds
        assert names(page)["main_core_1_2.elf"] > 0 and not names(page).get("main_core_2_2.elf")


@needs_corpus
def test_the_corpus(tmp_path):
    folders = [path for path in (*CORPUS.glob("aie-events/*"), *CORPUS.glob("aie-newer/*")) if path.is_dir()]
    cases = [(folder,) for folder in folders]
    for result in CORPUS.glob("aie/gen-*/expected/result.json"):
        cases.append((result, "--elf", result.parents[1] / "control.elf"))
    assert len(cases) > 15
    for trace, *flags in cases:
        check_copy(trace, *flags, folder=tmp_path)
