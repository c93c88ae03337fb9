"""What a fix can gain at most: the replay, and the limits that tighten it."""

import pytest

from gpu.timed import ADD, DS_READ, LOAD, MFMA, Wave, explained, findings, looped, pick, put_timed, simds, times
from support import tickscope

SCALAR_WORK = times(20, "s_mov_b32 s0, 0")
WAIT = "s_waitcnt vmcnt(0)"
LDS_WAIT = "s_waitcnt lgkmcnt(0)"


def gain(folder, key):
    return findings(folder)[key]["gain_at_most_percent"]


def test_a_removed_wait_gains_its_stall(tmp_path):
    # A wait takes a tick also when it does not block.
    put_timed(tmp_path, looped(f"{DS_READ}\n{LDS_WAIT} ! stall=112\n{SCALAR_WORK}"))
    assert gain(tmp_path, "late_lds_read") == pytest.approx(100 * 108 / 200)
    assert "Ceiling: at most 54.0% of the main loop's cycles" in tickscope("explain", tmp_path).out


def test_loads_issued_an_iteration_earlier_overlap_two_latencies(tmp_path):
    put_timed(tmp_path, looped(f"{LOAD}\n{SCALAR_WORK}\n{WAIT} ! stall=912", 1000))
    assert gain(tmp_path, "memory_waits") == pytest.approx(50, abs=0.2)


def test_time_saved_in_the_shadow_of_a_load_is_waited_for_anyway(tmp_path):
    nops = times(10, "s_nop 7 ! stall=32")
    shadowed = looped(f"{LOAD}\n{nops}\n{WAIT} ! stall=400")
    serial = looped(f"{nops}\n{LOAD}\n{WAIT} ! stall=400")
    assert gain(put_timed(tmp_path / "shadowed", shadowed), "nops") == pytest.approx(0)
    assert gain(put_timed(tmp_path / "serial", serial), "nops") == pytest.approx(100 * 320 / 728)


def test_findings_rank_by_their_ceiling_and_not_by_their_cycles(tmp_path):
    nops = times(10, "s_nop 7 ! stall=32")
    source = looped(f"{LOAD}\n{nops}\n{WAIT} ! stall=40\n{DS_READ}\n{LDS_WAIT} ! stall=100")
    found = findings(put_timed(tmp_path, source))
    assert found["nops"]["exposed"] > found["late_lds_read"]["exposed"]
    assert list(found).index("late_lds_read") < list(found).index("nops")


def test_a_barrier_passes_a_gain_on_only_if_it_is_the_last_waves(tmp_path):
    def kernel(slow):
        return looped(f"{DS_READ}\n{LDS_WAIT} ! stall=200 * (wave == 0)\n{ADD} ! stall={slow} * (wave == 1)\ns_barrier")

    assert gain(put_timed(tmp_path / "last", kernel(0), simds()), "late_lds_read") == pytest.approx(100 * 196 / 220)
    assert gain(put_timed(tmp_path / "early", kernel(300), simds()), "late_lds_read") == pytest.approx(0)


def test_work_saved_between_loads_is_lost_to_a_full_queue(tmp_path):
    burst = f"{LOAD}\ns_nop 7 ! stall=32\n{LOAD} ! stall=STALL"
    assert gain(put_timed(tmp_path / "full", looped(burst.replace("STALL", "100"))), "nops") == pytest.approx(0)
    assert gain(put_timed(tmp_path / "free", looped(burst.replace("STALL", "0"))), "nops") > 60


def test_no_fix_gains_more_than_the_matrix_pipe_allows(tmp_path):
    source = looped(f"{times(10, MFMA)}\n{DS_READ}\n{LDS_WAIT} ! stall=152")
    finding = findings(put_timed(tmp_path, source))["late_lds_read"]
    assert pick(finding, "gain_at_most_percent", "gain_limited_by") == (pytest.approx(20), "matrix pipe")


@pytest.mark.parametrize(("modifier", "limit"), [(" nt", "memory bandwidth"), ("", None)])
def test_streaming_loads_gain_no_more_than_hbm_allows(modifier, limit, tmp_path):
    # 4,096 bytes take a CU 288.4 cycles at its share of HBM. Loads without the mark may come from a cache.
    source = looped(f"global_load_dwordx4 v[4:7], v[0:1], off{modifier}\n{WAIT} ! stall=392", 100)
    waves = [*simds(), *(Wave(cu=2 + i, exit=40000) for i in range(7))]
    finding = findings(put_timed(tmp_path, source, waves))["late_load"]
    assert finding["gain_limited_by"] == limit
    assert finding["gain_at_most_percent"] == pytest.approx(100 * (1 - 288.4 / 400) if limit else 49.5, abs=0.6)


def test_a_rate_that_the_capture_kept_up_is_within_reach(tmp_path):
    source = looped(f"global_load_dwordx4 v[4:7], v[0:1], off nt\n{WAIT} ! stall=252 if n < 50 else 532", 100)
    waves = [*simds(), *(Wave(cu=2 + i, exit=40000) for i in range(7))]
    assert gain(put_timed(tmp_path, source, waves), "late_load") == pytest.approx(100 * (1 - 260 / 400))


def test_a_cost_outside_the_main_loop_has_no_ceiling(tmp_path):
    put_timed(tmp_path, looped(SCALAR_WORK, before=f"{LOAD}\n{WAIT} ! stall=400"))
    assert pick(findings(tmp_path)["late_load"], "gain_at_most_percent", "gain_if") == (None, None)


def test_without_a_loop_the_ceiling_is_of_wave_time(tmp_path):
    put_timed(tmp_path, f"{DS_READ}\n{LDS_WAIT} ! stall=112\n{SCALAR_WORK}\ns_endpgm")
    finding = findings(tmp_path)["late_lds_read"]
    assert pick(finding, "gain_at_most_percent", "wave_gain_at_most_percent") == (None, pytest.approx(54))


def test_a_trace_too_long_to_replay_whole_gives_the_same_ceiling(tmp_path):
    source = looped(f"{DS_READ}\n{LDS_WAIT} ! stall=104\n{SCALAR_WORK}\ns_barrier", 3000, before=times(50, ADD))
    dispatch = explained(put_timed(tmp_path, source, simds()))
    assert dispatch["records"] > 2**18
    assert dispatch["findings"][0]["gain_at_most_percent"] == pytest.approx(50, abs=0.1)
