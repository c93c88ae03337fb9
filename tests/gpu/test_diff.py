import json
import re
import shutil

import pytest

from gpu.timed import ADD, DS_READ, LOAD, MFMA, Wave, looped, put_timed, times
from gpu.writer import trace_path
from support import CORPUS, copy_case, needs_code_objects, needs_corpus, tickscope

WAIT = "s_waitcnt vmcnt(0)"
BODY = f"{LOAD}\n{times(8, ADD)}\n{DS_READ}\n{MFMA}\n{WAIT} ! stall=STALL"  # 48 cycles with its branch, and STALL


def gemm(folder, stall="152", body=BODY, trips=10, waves=1, **options):
    source = looped(body.replace("STALL", stall), trips)
    return put_timed(folder, source, [Wave(simd=i % 4, slot=i // 4) for i in range(waves)], **options)


def compared(before, after, *flags, status=0):
    (kernel,) = tickscope("diff", before, after, "--format", "json", *flags, status=status).json["kernels"]
    assert sum(cause["cycles_after"] for cause in kernel["causes"]) == pytest.approx(kernel["cycles_after"])
    return kernel


def changed(kernel, table):
    return [entry for entry in kernel[table] if abs(entry["change"]) > 1e-9]


def test_a_planted_slowdown_is_found_and_fails(tmp_path):
    before, after = gemm(tmp_path / "a"), gemm(tmp_path / "b", "172")
    kernel = compared(before, after, "--fail-above", "2", status=1)
    assert [kernel[key] for key in ("verdict", "per", "cycles_before", "change_percent")] == [
        "slower",
        "iteration",
        200,
        10,
    ]
    assert [(entry["cause"], entry["change"]) for entry in changed(kernel, "causes")] == [("wait_memory", 20)]
    assert [(entry["line"], entry["change"]) for entry in changed(kernel, "lines")] == [(14, 20)]
    assert [entry["after"]["instruction"] for entry in changed(kernel, "instructions")] == [WAIT]
    result = tickscope("diff", before, after, "--fail-above", "9.5%", status=1)
    # The dispatch also has 12 cycles outside its loop.
    assert (kernel["time_before"], kernel["time_after"]) == (2012, 2212)
    assert "9.9% slower" in result.out and "9.94% slower" in result.err and "(synthetic)" in result.out
    assert "9.0% faster" in tickscope("diff", after, before, "--fail-above", "0").out
    tickscope("diff", before, after, "--fail-above", "10")
    tickscope("diff", before, after)


def test_the_noise_is_that_of_the_mean(tmp_path):
    # Iterations scatter by half their length. Ten of them prove nothing about 10%, and a thousand do.
    scatter = "{} + 200 * (n % 2)"
    for trips, status in ((10, 0), (1000, 1)):
        before, after = (gemm(tmp_path / f"{x}{trips}", scatter.format(x), trips=trips) for x in (52, 72))
        kernel = compared(before, after, "--fail-above", "2", status=status)
        deviation, student = 100 * (trips / (trips - 1)) ** 0.5, {10: 2.1009, 1000: 1.9612}[trips]
        assert kernel["noise_percent"] == pytest.approx(student * deviation * (2 / trips) ** 0.5 / 2, rel=1e-3)


def test_waves_are_the_samples_where_there_are_enough(tmp_path):
    before, after = (gemm(tmp_path / str(x), f"{x} + 200 * (wave % 2)", trips=100, waves=8) for x in (52, 72))
    assert compared(before, after, "--fail-above", "2")["verdict"] == "same"


def test_more_iterations_are_no_slowdown(tmp_path):
    assert compared(gemm(tmp_path / "a"), gemm(tmp_path / "b", trips=30), "--fail-above", "0")["change_percent"] == 0


def test_new_addresses_registers_and_order(tmp_path):
    renamed = BODY.replace("v0, v0, v1", "v20, v21, v22").replace(f"{DS_READ}\n", "")
    after = gemm(tmp_path / "b", body=f"s_mov_b32 s9, 1\nds_read_b32 v30, v9\n{renamed}")
    kernel = compared(gemm(tmp_path / "a"), after)
    mnemonic = lambda side: side and side["instruction"].split()[0]  # noqa: E731
    odd = [
        (mnemonic(x["before"]), mnemonic(x["after"]), x["moved"])
        for x in kernel["instructions"]
        if x["moved"] or not (x["before"] and x["after"])
    ]
    assert odd == [(None, "s_mov_b32", False), ("ds_read_b32", "ds_read_b32", True)]
    assert "13.0 instructions before, 14.0 after" in kernel["notes"][0]
    assert [(line["line"], line["change"]) for line in changed(kernel, "lines")] == [(3, 4)]
    assert [(pair["before"]["main"], pair["after"]["main"]) for pair in kernel["loops"]] == [(True, True)]


def test_long_kernels_are_aligned_in_parts(tmp_path):
    operations = ["v_add_f32", "v_mul_f32", "v_sub_f32", "v_max_f32", "v_min_f32"]
    lines = [f"{operations[i * i % 7 % 5]} v0, {i % 61}, v1" if i % 9 else f"s_movk_i32 s0, {i}" for i in range(5000)]
    edited = ["s_nop 0", *lines[:1500], *[DS_READ] * 600, *lines[1500:4000], *lines[4300:], LOAD]
    before, after = (put_timed(tmp_path / str(len(x)), "\n".join([*x, "s_endpgm"])) for x in (lines, edited))
    pairs = compared(before, after)["instructions"]
    assert [sum(not pair[side] for pair in pairs) for side in ("before", "after")] == [602, 300]


@pytest.mark.parametrize("body", [BODY, BODY.replace(MFMA, ADD)], ids=["matrix", "plain"])
def test_unrolling_is_compared_by_work(body, tmp_path):
    before, after = gemm(tmp_path / "a", body=body), gemm(tmp_path / "b", body=f"{body}\n{body}", trips=5)
    kernel = compared(before, after, "--fail-above", "0")
    assert (kernel["work_ratio"], kernel["cycles_after"]) == (2, 198) and "work per iteration changed" in kernel[
        "notes"
    ][0]


def test_a_wider_matrix_opcode_is_the_same_work(tmp_path):
    narrow = "v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[4:5], v[8:11]"
    kernel = compared(gemm(tmp_path / "a", body=BODY.replace(MFMA, times(2, narrow))), gemm(tmp_path / "b"))
    assert (kernel["work_ratio"], kernel["verdict"]) == (1, "faster")


def test_without_a_loop_whole_waves_are_compared(tmp_path):
    before, after = (put_timed(tmp_path / x, f"{BODY.replace('STALL', x)}\ns_endpgm") for x in ("152", "172"))
    kernel = compared(before, after, "--fail-above", "5", status=1)
    assert (kernel["per"], kernel["change_percent"], kernel["noise_percent"]) == ("wave", 10, None)


@pytest.mark.parametrize("name", ["kernel", "other"])
def test_unrelated_kernels_get_a_message(name, tmp_path):
    other = put_timed(tmp_path / "b", looped(times(30, "s_mul_i32 s0, s0, s1")), name=name)
    result = tickscope("diff", gemm(tmp_path / "a"), other, status=1)
    assert "look unrelated" in result.err and result.out == ""


def test_dispatches_pair_up_by_kernel_name(tmp_path):
    for side, stalls in (("a", {"one": "152", "two": "152"}), ("b", {"two": "172", "one": "152", "three": "4"})):
        for number, (name, stall) in enumerate(stalls.items(), 1):
            folder = gemm(tmp_path / side / name, stall, name=name)
            trace_path(folder).rename(trace_path(folder, dispatch=number))
    kernels = tickscope("diff", tmp_path / "a", tmp_path / "b", "--format", "json", "--fail-above", "2", status=1).json[
        "kernels"
    ]
    assert [(x["before"]["kernel"], x["after"]["kernel"], x["verdict"]) for x in kernels] == [
        ("two", "two", "slower"),
        ("one", "one", "same"),
    ]
    tickscope("diff", tmp_path / "a", tmp_path / "b", "--kernel", "one", "--fail-above", "2")
    assert "same name" in tickscope("diff", tmp_path / "a", tmp_path / "b/three", status=1).err


@pytest.mark.parametrize("limit", ["-1", "two", "nan", "2x", ""])
def test_a_limit_must_be_a_percentage(limit, tmp_path):
    assert "percentage" in tickscope("diff", tmp_path, tmp_path, "--fail-above", limit, status=2).err


@needs_corpus
def test_two_real_runs_of_one_build_pass_and_a_slowed_one_fails(tmp_path):
    a, b = (CORPUS / "rocprofv3" / f"mi350-attention-32-waves-{x}" for x in "ab")
    assert [compared(*pair, "--fail-above", "2")["verdict"] for pair in ((a, b), (b, a))] == ["same", "same"]
    slowed = shutil.copytree(b, tmp_path / "slowed", copy_function=shutil.copyfile)
    for file in slowed.glob("*/se*_wv*.json"):
        document = json.loads(file.read_text())
        wave = document["wave"]
        wave["begin"], wave["end"] = wave["begin"] * 11 // 10, wave["end"] * 11 // 10
        wave["instructions"] = [[time * 11 // 10, *rest] for time, *rest in wave["instructions"]]
        file.write_text(json.dumps(document))
    assert compared(a, slowed, "--fail-above", "2", status=1)["change_percent"] == pytest.approx(10, abs=1)
    assert "look unrelated" in tickscope("diff", a, CORPUS / "rocprofv3/mi350-mqa-fp4-32-waves", status=1).err


@needs_code_objects
def test_where_two_real_builds_differ(tmp_path):
    before, after = (copy_case(f"gfx950-mxfp4-{x}", tmp_path / x) for x in ("gemm", "pingpong"))
    kernel = compared(before, after)
    new = [x["after"]["instruction"] for x in kernel["instructions"] if not x["before"] and x["per"] == "iteration"]
    assert kernel["verdict"] == "same" and "s_barrier" in new
    assert re.search(
        r"-[\d.]+ .* stalled at a memory instruction\n +\+[\d.]+ .* waiting at a barrier",
        tickscope("diff", before, after).out,
    )
