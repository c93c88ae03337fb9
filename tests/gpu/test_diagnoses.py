"""Inputs that are easy to misread: each must be named for what it is."""

import gzip
import json

import pytest

from gpu.capture import (
    code,
    encode,
    hits,
    listing_rows,
    put,
    put_capture,
    put_decoded,
    put_object,
    put_results,
    put_stream,
    stats_csv,
    stream,
    totals,
)
from gpu.writer import assemble
from support import CORPUS, dispatches, needs_code_objects, needs_corpus, stats, tickscope

BRIEF_WAVE, LONG_WAVE = "@100 wave_start; @200 wave_end", "@100 wave_start; @5000 wave_end"


def advice(path):
    return dispatches(path)[0]["why_empty"]


def expected_table(case, table):
    return gzip.decompress((CORPUS / "containers" / case / f"expected/{table}.csv.gz").read_bytes()).decode()


@pytest.mark.parametrize(("waves", "has_code"), [(BRIEF_WAVE, True), (LONG_WAVE, True), (LONG_WAVE, False)])
def test_waves_whose_instructions_were_not_recorded(waves, has_code, tmp_path):
    put_stream(tmp_path, stream(waves=waves))
    if has_code:
        put_object(tmp_path)
    found = dispatches(tmp_path, "--strict")[0]["why_empty"]
    assert "not recorded" in found and "--att-no-detail" in found and "s_endpgm" not in found


def test_only_the_code_shows_that_waves_had_nothing_to_run(tmp_path):
    kernel = assemble("gfx950", "function idle\ns_endpgm\n")
    put_stream(tmp_path, stream(kernel, BRIEF_WAVE))
    assert "--att-no-detail" in advice(tmp_path) and "s_endpgm" in advice(tmp_path)
    put_object(tmp_path, kernel)
    assert "--att-no-detail" not in advice(tmp_path) and "ran nothing but s_endpgm" in advice(tmp_path)


@needs_corpus
@pytest.mark.parametrize("case", ["no-detail-gfx1100", "no-detail-gfx942"])
def test_real_waves_without_instructions(case):
    folder = CORPUS / "containers" / case
    assert "not recorded" in advice(folder) and "--att-no-detail" in advice(folder) and "s_endpgm" not in advice(folder)
    for table in ["waves", "occupancy"]:
        assert tickscope("dump", folder, table, "--strict").out == expected_table(case, table)


@needs_code_objects
def test_a_real_wave_with_nothing_to_run():
    assert "ran nothing but s_endpgm" in advice(CORPUS / "att/gfx950-empty")


def check_failed_capture(folder):
    assert (
        "capture failed" in advice(folder) and "--att-target-cu" not in advice(folder) and "grid" not in advice(folder)
    )
    assert stats(folder, "--strict", status=1).codes == {"ZERO_FILLED"}


@pytest.mark.parametrize("chip", ["gfx950", "gfx1100", "gfx1201"])
def test_a_header_and_then_zeros(chip, tmp_path):
    put_stream(tmp_path, encode("signature", chip)[:8] + bytes(100_000))
    check_failed_capture(tmp_path)


@needs_corpus
def test_the_corpus_has_a_failed_capture_and_a_folder_without_streams():
    check_failed_capture(CORPUS / "containers/header-then-zeros")
    assert "no dispatch was traced" in tickscope("info", CORPUS / "containers/no-att-files", status=1).err


def test_a_folder_where_rocprofv3_left_no_stream(tmp_path):
    put_results(put(tmp_path / "host/notes.txt", "").parent, "db")
    assert "ran without --att" in stats(tmp_path, status=1).err
    put_object(tmp_path / "host")
    message = stats(tmp_path, status=1).err
    assert "rocprofv3 ran here" in message and "no dispatch was traced" in message and "not copied" in message


def test_the_files_of_other_programs_are_not_taken_for_those_of_rocprofv3(tmp_path):
    for name in ["a.out", "slurm_12.out", "test_results.json"]:
        put(tmp_path / name, "{}")
    assert "holds no trace. Expected" in stats(tmp_path, status=1).err


def packed(time, cu, simd, slot, start, kernel):
    return time // 8 << 23 | cu << 19 | start << 18 | slot << 14 | simd << 12 | kernel


def test_packed_occupancy_gives_the_same_rows(tmp_path):
    rows = {"0": [[96, 1, 0, 0, 1, 1], [2**40, 15, 3, 9, 0, 1]], "2": [[8, 2, 1, 4, 1, 4095]], "3": []}
    names = {"dispatches": {"1": "scale", "4095": "7 / 0x1800"}}
    numbers = {engine: [packed(*row) for row in rows[engine]] for engine in rows}
    plain, old = (
        put_decoded(tmp_path / name, {"occupancy.json": each | names}) for name, each in [("a", rows), ("b", numbers)]
    )
    found = tickscope("dump", old, "occupancy", "--strict")
    assert len(found.rows) == 3 and found.out == tickscope("dump", plain, "occupancy").out


@pytest.mark.parametrize("bad", [-1, "x", [1, 2, 3, 4, 5, 6], None])
def test_damage_among_packed_rows(bad, tmp_path):
    folder = put_decoded(tmp_path, {"occupancy.json": {"0": [packed(96, 1, 0, 0, 1, 1), bad]}})
    result = tickscope("dump", folder, "occupancy")
    assert (len(result.rows), result.codes) == (1, {"DAMAGED"}) and "row 1 makes no sense" in result.err


@needs_corpus
def test_real_packed_occupancy():
    result = tickscope("dump", CORPUS / "containers/packed-occupancy", "occupancy")
    assert result.out == expected_table("packed-occupancy", "occupancy")
    assert result.codes == {"CUT"} and "the wave files hold 8582" in result.err  # the case keeps one wave of 16


def put_rocprofv2(folder):
    """Synthetic, with the members that rocprofv2's trace_view.py writes."""
    wave = "se0_sm0_sl0_wv0.json"
    index = {"wave_filenames": {"0": {"0": {"0": {"0": [wave, 0, 9]}}}}, "se_filenames": [], "gfxv": "vega"}
    put(folder / "filenames.json", json.dumps(index))
    put(folder / "code.json", json.dumps({"code": [["s_nop 0", 9, 0, "", 1, 4096, 1, 4]], "top_n": [[1, 1, 0, 4]]}))
    put(folder / wave, json.dumps({"wave": {"instructions": [[0, 9, 0, 4, 0]]}}))
    return folder


@pytest.mark.parametrize("name", ["k_v0_ui", "renamed"])
@pytest.mark.parametrize("given", ["..", ".", "code.json", "se0_sm0_sl0_wv0.json"])
def test_the_decoded_folder_of_rocprofv2_is_named(name, given, tmp_path):
    result = stats(put_rocprofv2(tmp_path / name) / given, status=1)
    assert result.out == "" and "decoded output of rocprofv2" in result.err


def test_a_folder_of_rocprofv2_beside_traces(tmp_path):
    put_rocprofv2(tmp_path / "k_v0_ui")
    put(tmp_path / "k_v0_se0.att", stream())
    put_object(tmp_path)
    assert hits(stats(tmp_path, "--strict")) == totals()
    put_rocprofv2(tmp_path / "other_ui")
    result = stats(tmp_path)
    assert (hits(result), result.codes) == (totals(), {"NOT_A_TRACE"}) and "other_ui is decoded output" in result.err


def test_a_folder_of_rocprofv3_may_end_in_ui(tmp_path):
    assert hits(stats(put_decoded(tmp_path).rename(tmp_path / "k_ui"), "--strict")) == totals()


def test_a_csv_of_pc_samples_is_named(tmp_path):
    heading = '"Sample_Timestamp","Exec_Mask","Dispatch_Id","Instruction","Instruction_Comment","Correlation_Id"'
    content = f'{heading}\n1,65535,1,"s_nop 0","",1\n'
    named = put(tmp_path / "run/7_pc_sampling_host_trap.csv", content)
    renamed = put(tmp_path / "samples.csv", "\ufeff" + content.replace(",", ";").replace("\n", "\r\n"))
    for path in [named, named.parent, renamed]:
        assert "is from rocprofv3's PC sampling" in stats(path, status=1).err
    assert hits(stats(put_capture(named.parent), "--strict")) == totals()


def put_for_machine(folder, chip, machine):
    """A capture of `chip`, whose code object says that it is for another."""
    kernel = assemble(chip, "function scale\ns_nop 0\ns_endpgm\n")
    put_stream(folder, stream(kernel, "@100 wave_start; @120 immed; @140 wave_end"))
    put(put_object(folder, kernel), kernel.image[:48] + bytes([machine]) + kernel.image[49:])
    return folder


@pytest.mark.parametrize(
    ("name", "machine", "like"), [("gfx1154", 0x57, "gfx1151"), ("gfx12-5-generic", 0x5B, "gfx1250")]
)
def test_a_new_chip_with_the_instructions_of_an_older_one(name, machine, like, tmp_path):
    found = dispatches(put_for_machine(tmp_path, like, machine), "--strict")[0]
    assert (found["chip"], found["records_with_pc"]) == (name, 2)


@pytest.mark.parametrize(
    ("name", "machine"), [("gfx1170", 0x5D), ("gfx1171", 0x5E), ("gfx1172", 0x5C), ("gfx11-7-generic", 0x62)]
)
def test_a_chip_that_needs_a_newer_llvm(name, machine, tmp_path):
    folder, too_old = put_for_machine(tmp_path, "gfx1151", machine), ["--llvm", "libLLVM.so.22.1"]
    message = stats(folder, *too_old).err
    assert f"is LLVM 22, and {name} needs 23" in message and "--chip" in message and "Install LLVM" not in message
    assert dispatches(folder, *too_old)[0]["chip"] == name
    assert dispatches(folder, "--strict", "--chip", "gfx1150")[0]["records_with_pc"] == 2


@pytest.mark.parametrize(("name", "machine"), [("gfx1310", 0x50), ("gfx13-generic", 0x63)])
def test_code_of_a_generation_whose_traces_are_not_known(name, machine, tmp_path):
    message = stats(put_for_machine(tmp_path, "gfx1201", machine)).err
    assert f"is code for {name}, but the trace is from a RDNA4 GPU" in message and "Install LLVM" not in message


def test_an_unknown_chip_is_named_by_its_number(tmp_path):
    put(put_object(put_capture(tmp_path)), code().image[:48] + b"\xee" + code().image[49:])
    message = stats(tmp_path).err
    assert "unknown (ELF machine 0xee)" in message and "--chip" in message and "Install LLVM" not in message


def function(*instructions):
    """Rows of (text, hits), each of 4 bytes."""
    rows = [[1, 256 + 4 * i, text, count, 4 * count, 0, 0, ""] for i, (text, count) in enumerate(instructions)]
    return [[1, 256, "; k", 0, 0, 0, 0, ""], *rows]


def codes_of(rows, folder):
    return stats(put(folder / "stats.csv", stats_csv(rows))).codes


def test_a_csv_cut_after_any_of_its_rows(tmp_path):
    rows = function(
        ("s_cbranch_scc1 3", 1), ("v_nop", 1), ("s_nop 0", 1), ("s_endpgm", 1), ("v_nop", 0), ("s_branch 65533", 0)
    )
    assert [codes_of(rows[:count], tmp_path) for count in range(1, len(rows) + 1)] == [{"CUT"}] * 6 + [set()]
    assert "is cut short" in stats(put(tmp_path / "cut.csv", stats_csv(rows[:3])), "--strict", status=1).err


@pytest.mark.parametrize(
    "end",
    [
        [("s_endpgm", 1), ("s_nop 0", 0), ("v_cndmask_b32_e32 v0, s0, v0, vcc", 0)],
        [("s_endpgm", 1), ("s_code_end", 0), ("s_branch 99", 0)],
        [("s_setpc_b64 s[30:31]", 1)],
        [("s_cbranch_scc1 1", 1), ("s_endpgm", 1), ("s_trap 2", 0)],
        [("s_swappc_b64 s[30:31], s[4:5]", 1)],
    ],
)
def test_the_ways_in_which_a_whole_function_ends(end, tmp_path):
    assert codes_of(function(("v_nop", 1), *end), tmp_path) == set()


def test_a_csv_that_lacks_rows_in_its_middle(tmp_path):
    rows = function(("s_cbranch_scc1 10", 1), *[("v_nop", 0)] * 10, *[("s_nop 0", 1)] * 10, ("s_endpgm", 1))
    assert codes_of([row for row in rows if row[2] != "v_nop"], tmp_path) == set()
    assert codes_of(rows[:13] + rows[-1:], tmp_path) == {"CUT"}


def test_a_cut_csv_is_named_as_the_cause_of_records_without_instructions(tmp_path):
    put(tmp_path / "stats_ui_output_agent_7_dispatch_1.csv", stats_csv(listing_rows()[:2]))
    assert stats(put_stream(tmp_path)).codes == {"CUT", "STITCH_INCOMPLETE"}


@needs_corpus
def test_real_csvs_whole_and_cut(tmp_path):
    files = [file for file in sorted(CORPUS.rglob("stats*.csv")) if file.stat().st_size > 200]
    assert len(files) >= 20
    for file in files:
        assert stats(file).codes == set(), file
        lines = file.read_text().splitlines(keepends=True)
        last_hit = max(i for i, line in enumerate(lines) if '",0,0,0,0,' not in line)
        for count in {max(last_hit * 3 // 100, 2), last_hit // 2, last_hit}:
            assert stats(put(tmp_path / "cut.csv", "".join(lines[:count]))).codes == {"CUT"}, (file, count)
