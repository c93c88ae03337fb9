"""Each kernel has one planted problem of a known cost. Its healthy twin differs only in that."""

import pytest

from gpu.timed import ADD, DS_READ, LOAD, MFMA, WMMA, Wave, explained, findings, looped, put_timed, times
from support import tickscope

WORK = times(20, ADD)
WAIT = {"gfx950": "s_waitcnt vmcnt(0)", "gfx1100": "s_waitcnt vmcnt(0)", "gfx1201": "s_wait_loadcnt 0"}
LDS_WAIT = {"gfx950": "s_waitcnt lgkmcnt(0)", "gfx1100": "s_waitcnt lgkmcnt(0)", "gfx1201": "s_wait_dscnt 0"}
BARRIER = {"gfx950": "s_barrier", "gfx1100": "s_barrier", "gfx1201": "s_barrier_signal -1\ns_barrier_wait -1"}
SCRATCH = "scratch_load_dword v2, off, s0"
CHIPS = list(WAIT)

# The body of a loop of ten trips, in which STALL is the planted stall or 0; that stall; and the finding's evidence.
STALLS = {
    "late_load": ("{load}\n{add}\n{wait} ! stall=STALL\n{work}", 400, "s_wait"),
    "memory_waits": ("{load}\n{work}\n{wait} ! stall=STALL", 400, "s_wait"),
    "lds_waits": ("{read}\n{work}\n{lds_wait} ! stall=STALL", 80, "s_wait"),
    "drain_before_barrier": ("{load}\n{work}\n{wait} ! stall=STALL\n{add}\n{barrier}\n{work}", 400, "s_wait"),
    "memory_issue": ("{work}\n{load} ! stall=STALL\n{work}", 120, "global_load"),
    "lds_issue": ("{work}\n{read} ! stall=STALL\n{work}", 120, "ds_"),
    "vector_stalls": ("{work}\nv_exp_f32 v0, v0 ! stall=STALL", 120, "v_exp"),
}


def check(tmp_path, key, cost, sick, healthy, **options):
    """`sick` and `healthy` are a kernel, or the keywords of put_timed()."""
    planted, twin = (options | ({"source": x} if isinstance(x, str) else x) for x in (sick, healthy))
    first = next(iter(findings(put_timed(tmp_path / "sick", **planted)).values()))
    assert (first["finding"], first["cycles"]) == (key, cost)
    assert key not in findings(put_timed(tmp_path / "healthy", **twin))
    text = tickscope("explain", tmp_path / "sick").out
    assert f"1. {first['title']}" in text and f"{cost:,} cycles" in text and "Try: " in text
    return first


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("key", STALLS)
def test_a_planted_stall(key, chip, tmp_path):
    body, stall, mnemonic = STALLS[key]
    parts = {"wait": WAIT[chip], "lds_wait": LDS_WAIT[chip], "barrier": BARRIER[chip]}
    source = looped(body.format(load=LOAD, add=ADD, work=WORK, read=DS_READ, **parts))
    first = check(
        tmp_path, key, 10 * stall, source.replace("STALL", str(stall)), source.replace("STALL", "0"), chip=chip
    )
    (evidence,) = first["evidence"]
    assert evidence["instruction"].startswith(mnemonic) and evidence["cycles"] == 10 * stall
    assert "STALL" in source.splitlines()[evidence["line"] - 1] and evidence["file"].endswith("planned.hip")
    assert first["place"]["end"] - first["place"]["begin"] >= stall
    if mnemonic == "s_wait":
        assert evidence["because_of"]["line"] == 3


@pytest.mark.parametrize("chip", CHIPS)
def test_a_wave_that_is_late_to_the_barrier(chip, tmp_path):
    # On RDNA one SIMD is traced, so the waves share it.
    tick = 4 if chip == "gfx950" else 1
    waves = lambda: [Wave(simd=i) if tick == 4 else Wave(slot=i) for i in range(4)]  # noqa: E731
    source = looped(f"{times(60, ADD)}\n{DS_READ} ! stall=STALL * (wave == 2)\n{BARRIER[chip]}")
    sick = {"source": source.replace("STALL", "200"), "waves": waves()}
    healthy = {"source": source.replace("STALL", "0"), "waves": waves()}
    first = check(tmp_path, "barriers", 10 * (3 * 200 + 4 * 2 * tick), sick, healthy, chip=chip)
    assert first["evidence"][0]["because_of"]["instruction"].startswith("ds_")
    (barrier,) = explained(tmp_path / "sick")["barriers"]
    last = barrier["last_wave"]
    assert (barrier["arrivals"], barrier["releases"], barrier["lateness"]) == (40, 10, 2000)
    assert (last["simd"] + last["slot"], last["count"], last["cause"]) == (2, 10, "stall_lds")


def test_spills(tmp_path):
    body = "{}\n" + f"{WORK}\ns_waitcnt vmcnt(0) ! stall=300"
    sick = {"source": looped(body.format(SCRATCH)), "scratch": 16}
    first = check(tmp_path, "spills", 10 * (300 + 4), sick, looped(body.format(LOAD)))
    assert "16 bytes of scratch" in first["detail"]


def test_scratch_memory_that_no_traced_wave_touched_is_a_small_finding(tmp_path):
    (finding,) = findings(put_timed(tmp_path, looped(WORK), scratch=32)).values()
    assert (finding["finding"], finding["severity"], finding["cycles"]) == ("spills", "low", 0)


@pytest.mark.parametrize(("key", "line"), [("nops", "s_nop 7"), ("sleep", "s_sleep 1")])
def test_idle_instructions(key, line, tmp_path):
    check(tmp_path, key, 10 * 32, looped(f"{WORK}\n{line} ! stall=32"), looped(WORK))


def test_a_wait_with_nothing_in_flight(tmp_path):
    source = looped(f"{WORK}\ns_waitcnt vmcnt(0) lgkmcnt(0) ! stall=STALL")
    check(tmp_path, "unknown_waits", 10 * 400, source.replace("STALL", "400"), source.replace("STALL", "0"))


def test_gaps(tmp_path):
    check(tmp_path, "gaps", 10 * 64, looped(f"{WORK}\n{ADD} ! gap=64"), looped(WORK))


@pytest.mark.parametrize(("chip", "matrix"), [("gfx950", MFMA), ("gfx1201", WMMA)])
def test_matrix_stalls_count_only_while_the_pipe_is_idle(chip, matrix, tmp_path):
    tick = 4 if chip == "gfx950" else 1
    kernel = lambda stall: looped(f"{matrix} ! stall={stall}\n{ADD}", 160)  # noqa: E731
    first, *_ = findings(put_timed(tmp_path / "sick", kernel(80), chip=chip)).values()
    assert (first["finding"], first["cycles"], first["severity"]) == ("matrix_stalls", 160 * 80, "high")
    full = findings(put_timed(tmp_path / "full", kernel(16 - 3 * tick), chip=chip))
    assert full["matrix_stalls"]["severity"] == "low"
    assert "Nothing stands out" in tickscope("explain", tmp_path / "full").out


def test_a_run_of_matrix_instructions(tmp_path):
    # The run's last instruction covers 12 cycles of the 64 + 4 that follow it, in 9 of the 10 trips.
    run = f"{MFMA}\n{times(15, MFMA + ' ! stall=12')}\n{times(16, ADD)}"
    check(tmp_path, "matrix_run", 9 * (68 - 12), looped(run), looped(times(16, f"{MFMA} ! stall=8\n{ADD}")))


def test_uneven_waves(tmp_path):
    waves = lambda: [Wave(simd=i) for i in range(4)]  # noqa: E731
    sick = {"source": looped(WORK, "20 if wave == 3 else 10"), "waves": waves()}
    first = check(tmp_path, "uneven_waves", 10 * 21 * 4, sick, {"source": looped(WORK), "waves": waves()})
    assert first["place"]["simd"] == 3


@pytest.mark.parametrize(
    ("chip", "resources", "waves", "step"),
    [
        ("gfx950", {"vgprs": 264}, 1, "with 256 it would hold 2"),
        ("gfx950", {"vgprs": 200}, 2, "with 168 it would hold 3"),
        ("gfx942", {"lds": 16384}, 1, "with 12,800 it would hold 2"),
        ("gfx1201", {"lds": 65536}, 1, "with 26,112 it would hold 2"),
    ],
)
def test_low_occupancy(chip, resources, waves, step, tmp_path):
    # Each kind of wait stays below its own threshold.
    stall = 24 if chip.startswith("gfx9") else 6
    wait, lds_wait = (table.get(chip, table["gfx950"]) for table in (WAIT, LDS_WAIT))
    source = looped(f"{LOAD}\n{DS_READ}\n{times(60, ADD)}\n{wait} ! stall={stall}\n{lds_wait} ! stall={stall}")
    sick = {"source": source} | resources
    assert step in check(tmp_path, "occupancy", 10 * 2 * stall // (waves + 1), sick, source, chip=chip)["detail"]


def test_short_waves(tmp_path):
    sick = {"source": looped(WORK, 2), "waves": [Wave(launch=200, exit=400)]}
    check(tmp_path, "short_waves", 600, sick, looped(WORK, 2))


def test_a_tail(tmp_path):
    def grid(last):
        return {
            "source": looped(WORK),
            "waves": [Wave(), *(Wave(cu=2 + i, exit=last if i == 0 else 852) for i in range(8))],
        }

    assert check(tmp_path, "tail", 2000, grid(2852), grid(852))["share_of"] == "elapsed time"


@pytest.mark.parametrize("chip", CHIPS)
def test_a_healthy_kernel_gets_a_short_answer(chip, tmp_path):
    text = tickscope("explain", put_timed(tmp_path, looped(f"{LOAD}\n{WORK}\n{WAIT[chip]}"), chip=chip)).out
    assert "Nothing stands out" in text and "(synthetic)" in text and len(text.splitlines()) < 22


def test_hidden_stalls_rank_below_smaller_exposed_ones(tmp_path):
    # Wave 1 keeps the SIMD busy while wave 0 waits for memory, and has ended before wave 0 waits for LDS.
    scalar = times(20, "s_mov_b32 s0, 0")
    source = f"""s_cbranch_scc1 busy ! taken=wave == 1
        {LOAD}\n{scalar}\ns_waitcnt vmcnt(0) ! stall=700
        {DS_READ}\n{scalar}\ns_waitcnt lgkmcnt(0) ! stall=300\ns_endpgm
        busy:\n{times(200, ADD)}\ns_endpgm"""
    found = findings(put_timed(tmp_path, source, [Wave(), Wave(slot=1)]))
    assert list(found).index("lds_waits") < list(found).index("memory_waits")
    assert [(found[key]["cycles"], found[key]["exposed"]) for key in ("lds_waits", "memory_waits")] == [
        (300, 300),
        (700, 0),
    ]
