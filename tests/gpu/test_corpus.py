"""Real traces against the output of AMD's decoder."""

import hashlib
import json
import shutil

import pytest

from support import (
    CORPUS,
    IS_WEBASSEMBLY,
    copy_case,
    dispatches,
    needs_code_objects,
    needs_corpus,
    read_csv,
    stats,
    tickscope,
)

pytestmark = needs_corpus

CASES = sorted(path.name for path in CORPUS.glob("att/gfx*")) if CORPUS else ["none"]
DECODED = sorted(path.name for path in CORPUS.glob("rocprofv3/mi350-*")) if CORPUS else ["none"]
AMD_WARNINGS = {"DATA_LOST", "STITCH_INCOMPLETE", "WAVE_INCOMPLETE"}
NUMBERS = ["CodeObj", "Vaddr", "Hitcount", "Latency", "Stall", "Idle"]


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


def check_stats(ours, expected):
    assert [[row[column] for column in NUMBERS] for row in ours] == [
        [row[column] for column in NUMBERS] for row in expected
    ]
    for our, their in zip(ours, expected, strict=True):
        if not their["Instruction"].endswith("_unknown"):
            assert our["Instruction"] == their["Instruction"]
        innermost = our["Source"].split(" -> ")[0]
        if not innermost.endswith(":0"):
            assert innermost == their["Source"]


def check_case(name, folder, *flags):
    expected = CORPUS / "att" / name / "expected"
    summary = json.loads((expected / "summary.json").read_text())
    for file, sha256 in summary["sha256"].items():
        table = file.removesuffix(".csv")
        if not table.startswith("stats_hit_rows"):
            result = tickscope("dump", folder, table, *flags)
            assert digest(result.out) == sha256, table
            assert result.codes & AMD_WARNINGS == set(summary["warnings"])
            assert result.codes - AMD_WARNINGS == (
                set() if summary["records_with_pc"] == summary["records"] else {"NO_CODE"}
            )
            continue
        suffix = table.removeprefix("stats_hit_rows")
        rows = stats(folder, *flags, *(["--dispatch", suffix[1:]] if suffix else [])).rows
        hit_rows = [NUMBERS] + [[row[column] for column in NUMBERS] for row in rows if row["Hitcount"] != "0"]
        assert digest("".join(",".join(row) + "\n" for row in hit_rows)) == sha256, table
        check_stats(rows, read_csv((expected / f"stats{suffix}.csv").read_text()))

    found = dispatches(folder, *flags)
    for key in [
        "waves",
        "records",
        "records_with_pc",
        "occupancy_events",
        "perf_records",
        "realtime_records",
        "other_simd_records",
    ]:
        assert sum(dispatch[key] for dispatch in found) == summary[key], key


def test_the_corpus_is_whole():
    assert len(CASES) >= 18 and len(DECODED) >= 5


@needs_code_objects
@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("name", CASES)
def test_with_code_objects(name, threads, tmp_path):
    check_case(name, copy_case(name, tmp_path), "--threads", threads)


@pytest.mark.parametrize("threads", [1] if IS_WEBASSEMBLY else [1, 4])
@pytest.mark.parametrize("name", [name for name in CASES if name != "gfx950-empty"])
def test_with_listings(name, threads, tmp_path):
    listings = [path for path in (CORPUS / "att" / name / "expected").glob("stats*.csv") if read_csv(path.read_text())]
    flags = [word for path in listings for word in ("--listing", path)]
    check_case(name, copy_case(name, tmp_path, code_objects=False), "--threads", threads, "--llvm", "none", *flags)


@needs_code_objects
@pytest.mark.parametrize("name", ["gfx950-mxfp4-skinny", "gfx1100-ops", "gfx1201-wmma"])
def test_objdump_gives_what_the_library_gives(name, tmp_path):
    folder = copy_case(name, tmp_path)
    assert stats(folder, "--strict", "--llvm", shutil.which("llvm-objdump-22")).out == stats(folder).out


@needs_code_objects
def test_the_chip_and_kernel_come_from_the_code_object(tmp_path):
    found = dispatches(copy_case("gfx950-torch", tmp_path))
    assert [(each["dispatch"], each["chip"]) for each in found] == [(1, "gfx950"), (2, "gfx950"), (6, "gfx950")]
    assert found[1]["kernel"].startswith("void at::native::vectorized_elementwise_kernel<8,")
    assert [each["dispatch"] for each in dispatches(tmp_path, "--kernel", "fill[Bb]uffer")] == [6]


@needs_code_objects
def test_a_near_twin_of_the_code_object_is_noticed(tmp_path):
    folder = copy_case("gfx950-mxfp4-gemm", tmp_path)
    shutil.copyfile(next(CORPUS.glob("att/gfx950-mxfp4-pingpong/*.out")), next(folder.glob("*.out")))
    assert "CODE_MISMATCH" in stats(folder).codes


@pytest.mark.parametrize("name", DECODED)
def test_decoded_folders_give_their_totals(name):
    folder = CORPUS / "rocprofv3" / name
    code = json.loads(next(folder.glob("*/code.json")).read_text())["code"]
    rows = stats(folder, "--strict").rows
    assert [[row["Instruction"], row["Source"], *(int(row[column]) for column in NUMBERS)] for row in rows] == [
        [row[0], row[3], *row[4:]] for row in code
    ]
    assert dispatches(folder)[0]["records"] == sum(row[6] for row in code)


@pytest.mark.parametrize("table", ["records", "waves", "occupancy"])
def test_a_decoded_folder_gives_what_its_raw_file_gives(table, tmp_path):
    expected = CORPUS / "att/gfx950-torch/expected"
    raw = tickscope(
        "dump", copy_case("gfx950-torch", tmp_path), table, "--dispatch", 6, "--listing", expected / "stats_6.csv"
    )
    assert len(raw.rows) >= 4
    assert tickscope("dump", expected / "ui_output_agent_26423_dispatch_6", table).out == raw.out


def test_barriers_without_stall_rank_by_latency():
    lines = tickscope("stats", CORPUS / "rocprofv3/navi4-barrier-stats").out.splitlines()
    assert next(line for line in lines if "s_barrier_wait" in line).split()[:3] == ["1.6%", "276", "0"]


def test_pc_sampling_is_told_from_a_thread_trace():
    assert tickscope("stats", CORPUS / "rocprofv3/pc-sampling-no-waves").codes == {"PC_SAMPLING"}


def test_a_results_file_names_the_chip_of_a_decoded_folder():
    assert dispatches(CORPUS / "rocprofv3/mi350-attention-4-waves")[0]["chip"] == "gfx950"
