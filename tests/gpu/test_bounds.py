"""What bounds a loop, what a launch asks for, and the regions between markers."""

import re

import pytest

from gpu.capture import put_capture
from gpu.timed import ADD, DS_READ, LOAD, MFMA, Wave, explained, looped, pick, put_timed, simds, times
from support import tickscope

WAIT = "s_waitcnt vmcnt(0)"
WIDE_LOAD = "global_load_dwordx4 v[4:7], v[0:1], off"
WIDE_READ = "ds_read_b128 v[4:7], v0"


def test_the_mix_the_least_cycles_and_the_work_of_an_iteration(tmp_path):
    body = f"""{times(2, WIDE_LOAD)}\n{LOAD}\n{times(3, WIDE_READ)}\n{times(4, MFMA)}\nv_fma_f32 v0, v0, v1, v2
        v_pk_mul_f32 v[0:1], v[0:1], v[2:3]\nv_exp_f32 v0, v0\ns_mov_b32 s0, 0\nglobal_store_short v[0:1], v2, off
        {WAIT} ! stall=936"""
    (loop,) = explained(put_timed(tmp_path, looped(body), simds(), first="launch x=128 y=2"))["loops"]
    assert loop["mix"] == {"matrix": 4, "vector": 3, "lds": 3, "memory": 4, "scalar": 1, "other": 2}
    # The four waves have a SIMD each, and share the LDS and the path to memory.
    assert loop["least_cycles"] == {"matrix": 64, "vector": 32, "lds": 48, "memory": 160, "scalar": 4}
    assert pick(loop, "bytes_per_iteration", "stored_bytes_per_iteration") == (256 * 36, 256 * 2)
    assert loop["flops_per_iteration"] == 4 * 4 * 2 * 16 * 16 * 32 + 256 * (2 + 2 + 1)
    # Each load is in flight from its issue to the end of the wait, 996 cycles after the first.
    assert loop["bytes_in_flight"] == pytest.approx(256 * (16 * 996 + 16 * 992 + 4 * 988) / 1000)
    text = tickscope("explain", tmp_path, "--show", "bounds").out
    assert re.search(r"memory +4\.0 +160 +16\.0%", text) and "loads 9,216 bytes" in text


@pytest.mark.parametrize(
    ("body", "unit", "words"),
    [
        (times(8, f"{MFMA} ! stall=12"), "matrix", "bound by matrix work: the matrix pipe is 97% busy"),
        (times(20, ADD), "vector", "bound by vector work: the vector pipe is 95% busy"),
        (times(20, "s_mov_b32 s0, 0"), "scalar", "bound by scalar work"),
        (times(8, f"{WIDE_READ} ! stall=12"), "lds", "bound by LDS accesses"),
        (times(8, f"{WIDE_LOAD} ! stall=60"), "memory", "bound by memory accesses"),
        (f"{LOAD}\n{WAIT} ! stall=400", "memory", "bound by waiting for memory"),
        (f"{DS_READ}\ns_waitcnt lgkmcnt(0) ! stall=100", "lds", "bound by waiting for LDS"),
        (f"{ADD}\ns_nop 7 ! stall=32", "latency", "80% of their time in s_nop"),
    ],
)
def test_explain_starts_with_the_verdict(body, unit, words, tmp_path):
    dispatch = explained(put_timed(tmp_path, looped(body), simds()))
    assert dispatch["bound_by"] == dispatch["loops"][0]["bound_by"] == unit and words in dispatch["verdict"]
    assert tickscope("explain", tmp_path).out.splitlines()[1].startswith("  The main loop is bound by")


def test_vector_instructions_that_issue_in_pairs_take_one_turn(tmp_path):
    (loop,) = explained(put_timed(tmp_path, looped(times(20, ADD)), [Wave(), Wave(slot=1)]))["loops"]
    assert pick(loop, "waves_per_simd", "cycles_per_iteration") == (2, 84) and loop["least_cycles"]["vector"] == 80


def test_a_called_function_counts_towards_the_loop(tmp_path):
    helper = f"\nfunction helper\n{WIDE_LOAD}\ns_setpc_b64 s[30:31]"
    (loop,) = explained(put_timed(tmp_path, looped('s_swappc_b64 s[30:31], s[4:5] ! call="helper"') + helper))["loops"]
    assert loop["bytes_per_wave_iteration"] == pytest.approx(1024)


def test_what_is_not_known_is_null(tmp_path):
    (loop,) = explained(put_timed(tmp_path / "size", looped(LOAD)))["loops"]
    assert pick(loop, "bytes_per_iteration", "bytes_per_wave_iteration") == (None, 256)
    new_opcode = "v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[16:23] ! stall=60"
    (loop,) = explained(put_timed(tmp_path / "opcode", looped(new_opcode), chip="gfx1250"))["loops"]
    assert (loop["bound_by"], loop["least_cycles"]["matrix"]) == (None, None)


def test_without_instructions_the_report_says_what_is_off_and_what_helps(tmp_path):
    def report(*flags):
        (dispatch,) = tickscope("explain", tmp_path, "--format", "json", *flags).json["dispatches"]
        return dispatch, " ".join(tickscope("explain", tmp_path, *flags).out.split())

    code_object = next(put_capture(tmp_path).glob("*.out"))
    assert report()[0]["caveat"] is None
    dispatch, text = report("--llvm", "none")
    assert (
        dispatch["bound_by"] is None and "exposed shares are off" in dispatch["caveat"] and dispatch["caveat"] in text
    )
    assert "--llvm" in text and "--code-objects" not in text
    code_object.unlink()
    assert "--code-objects" in report()[1] and "--llvm" not in report()[1]


@pytest.mark.parametrize("place", ["before", "after"])
def test_main_work_beside_a_small_loop_is_no_prologue_or_epilogue(place, tmp_path):
    dispatch = explained(put_timed(tmp_path, looped(times(9, ADD), 4, **{place: times(300, ADD)})))
    phases = {phase["phase"]: phase["cycles"] for phase in dispatch["phases"]}
    assert phases["no_loop"] >= 1200 and phases["prologue"] + phases["epilogue"] <= 8
    assert not dispatch["loops"][0]["main"] and "straight-line code 8" in tickscope("explain", tmp_path).out


def test_a_long_wait_after_the_loop_is_still_its_epilogue(tmp_path):
    dispatch = explained(put_timed(tmp_path, looped(times(9, ADD), 4, after=f"{LOAD}\n{WAIT} ! stall=1000")))
    assert dispatch["loops"][0]["main"] and dispatch["phases"][3]["cycles"] > 1000


def occupancy(folder, *keys):
    return pick(explained(folder)["occupancy"], *keys)


@pytest.mark.parametrize(("chip", "block", "waves"), [("gfx950", 1280, 1), ("gfx942", 512, 1), ("gfx1201", 512, 6)])
def test_the_lds_that_a_launch_adds_limits_occupancy(chip, block, waves, tmp_path):
    put_timed(tmp_path, looped(ADD), chip=chip, first="launch x=256 lds_blocks=77")
    keys = "limit", "lds_bytes", "waves_per_simd", "workgroup_size", "guessed"
    assert occupancy(tmp_path, *keys) == ("LDS", 77 * block, waves, 256, False)


def test_the_code_objects_own_lds_is_not_rounded_up(tmp_path):
    put_timed(tmp_path, looped(ADD), lds=1000, first="launch lds_blocks=1")
    assert occupancy(tmp_path, "lds_bytes") == (1000,)


def test_where_lds_and_registers_allow_as_many_waves_it_is_the_lds(tmp_path):
    put_timed(tmp_path, looped(ADD), vgprs=200, first="launch x=512 lds_blocks=109")
    assert occupancy(tmp_path, "limit", "waves_per_simd") == ("LDS", 2)


def test_lds_that_is_not_known_is_not_0(tmp_path):
    assert occupancy(put_timed(tmp_path / "unknown", looped(ADD)), "lds_bytes", "guessed") == (None, True)
    assert "not known" in tickscope("explain", tmp_path / "unknown", "--show", "occupancy").out
    assert occupancy(put_timed(tmp_path / "none", looped(ADD), first="launch"), "lds_bytes", "guessed") == (0, False)


def test_the_registers_of_a_launch_need_no_code(tmp_path):
    put_timed(tmp_path, looped(ADD), first="launch x=256 vgpr_blocks=25")
    (dispatch,) = tickscope("explain", tmp_path, "--llvm", "none", "--format", "json").json["dispatches"]
    assert pick(dispatch["occupancy"], "vgprs", "limit", "waves_per_simd") == (200, "vector registers", 2)


@pytest.mark.parametrize(
    ("pause", "first", "wanted"),
    [
        (8, "", (True, 1, "LDS", True)),
        (8, "launch x=256", (True, 1, None, False)),
        (2000, "", (False, 8, "wave slots", True)),
    ],
    ids=["queued", "queued with the LDS known", "launched slowly"],
)
def test_a_limit_is_checked_against_the_peak_while_waves_queue(pause, first, wanted, tmp_path):
    waves = [Wave(simd=i, begin=100 + turn * (852 + pause)) for turn in range(4) for i in range(4)]
    put_timed(tmp_path, looped(times(20, ADD)), waves, first=first)
    assert occupancy(tmp_path, "waves_queued", "waves_per_simd", "limit", "guessed") == wanted


def test_workgroups_that_leave_their_barriers_together_are_told_apart(tmp_path):
    waves = lambda: [Wave(simd=i % 2, slot=i // 2, workgroup=i // 2) for i in range(4)]  # noqa: E731
    source = looped(f"{ADD} ! stall=100 * (wave % 2)\ns_barrier")
    releases = lambda folder: explained(folder)["barriers"][0]["releases"]  # noqa: E731
    assert releases(put_timed(tmp_path / "named", source, waves(), first="launch x=128")) == 20
    assert releases(put_timed(tmp_path / "guessed", source, waves())) == 10
    assert "a guess" in tickscope("explain", tmp_path / "guessed", "--show", "barriers").out


def test_workgroups_of_one_wave_wait_for_no_other(tmp_path):
    put_timed(tmp_path, looped(f"{ADD}\ns_barrier"), simds(), first="launch x=64")
    assert explained(tmp_path)["barriers"][0]["releases"] == 40


@pytest.mark.parametrize(("chip", "tick"), [("gfx950", 4), ("gfx1100", 1)])
def test_cycles_by_marker_region(chip, tick, tmp_path):
    body = f"s_ttracedata ! value=7\n{LOAD}\n{WAIT} ! stall=400\ns_ttracedata ! value=9\n{times(10, ADD)}"
    regions = explained(put_timed(tmp_path, looped(body), [Wave(), Wave(slot=1, begin=900)], chip))["regions"]
    assert [pick(region, "value", "entries") for region in regions] == [(7, 20), (9, 20)]
    assert regions[0]["causes"]["wait_memory"] == 20 * 400 and regions[1]["causes"]["issue_vector"] == 202 * tick
    assert all(sum(region["causes"].values()) == region["cycles"] for region in regions)
    assert re.search(r"\n +7 +8,\d+ .* waiting for vector memory", tickscope("explain", tmp_path).out)


def test_markers_past_the_limit_share_one_region(tmp_path):
    regions = explained(put_timed(tmp_path, looped("s_ttracedata ! value=n", 300)))["regions"]
    assert len(regions) == 257 and pick(regions[-1], "value", "entries") == (None, 44)
