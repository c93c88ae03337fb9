"""The analyses behind `explain` and `stats --by loop`. test_findings.py has the findings."""

import json
import random
import re
import subprocess
from collections import Counter

import pytest

from gpu.capture import put, put_capture, put_decoded, stats_csv, wave_json
from gpu.timed import ADD, DS_READ, LOAD, MFMA, Wave, budget, check_sums, explained, looped, pick, put_timed, times
from gpu.writer import write_demo
from support import CORPUS, copy_case, needs_code_objects, needs_corpus, tickscope

WAIT = "s_waitcnt vmcnt(0)"
CASES = [case for kind in ("att", "rocprofv3") for case in sorted(CORPUS.glob(f"{kind}/*/"))] if CORPUS else []


def test_every_cycle_has_one_cause(tmp_path):
    source = f"""{ADD} ! stall=8\n{LOAD} ! stall=12\n{DS_READ} ! stall=16\ns_load_dword s0, s[0:1], 0 ! stall=20
        {MFMA} ! stall=24\n{WAIT} ! stall=28\ns_waitcnt lgkmcnt(0) ! stall=32\ns_waitcnt expcnt(0) ! stall=36
        s_nop 7 ! stall=40\ns_sleep 1 ! stall=44\ns_branch on\non:
        {ADD} ! gap=48\n{ADD} ! gap=52\ns_barrier\ns_endpgm"""
    assert budget(explained(put_timed(tmp_path, source, [Wave(launch=56, exit=60)]))) == {
        **{"issue_vector": 12, "issue_memory": 8, "issue_scalar": 8, "issue_matrix": 4, "stall_vector": 8},
        **{"stall_memory": 12, "stall_lds": 16, "stall_scalar": 20, "stall_matrix": 24, "wait_memory": 28},
        **{"wait_scalar": 32, "wait_other": 36, "nop": 40, "sleep": 44, "branch": 48, "gap": 52, "barrier": 8},
        **{"launch": 56, "exit": 60},
    }


@pytest.mark.parametrize("chip", ["gfx950", "gfx1100"])
def test_both_sets_of_rules_give_a_barrier_the_same_wait(chip, tmp_path):
    source = looped(f"{ADD} ! stall=100 * wave\ns_barrier\ns_nop 0")
    put_timed(tmp_path, source, [Wave(), Wave(slot=1)], chip)
    old, new = (explained(tmp_path, "--rules", rules)["barriers"][0] for rules in ("0.1.6", "0.1.7"))
    assert (
        pick(old, "arrivals", "releases", "lateness") == pick(new, "arrivals", "releases", "lateness") == (20, 10, 1000)
    )
    assert abs(old["cycles"] - new["cycles"]) <= 20 and old["cycles"] > 1000


def test_nested_loops_and_phases(tmp_path):
    source = f"""{times(5, ADD)}\nouter:\n{ADD}\ninner:\n{ADD}\n{MFMA} ! stall=20
        s_cbranch_scc1 inner ! taken=n % 4 < 3
        s_cbranch_scc1 outer ! taken=n < 2\n{times(2, ADD)}\nlast:
        {ADD}\ns_cbranch_scc1 last ! taken=n < 4\n{ADD}\ns_endpgm"""
    dispatch = explained(put_timed(tmp_path, source, [Wave(), Wave(slot=1), Wave(simd=1)]))
    keys = "depth", "parent", "main", "entries", "iterations", "cycles_per_iteration", "line"
    assert [pick(loop, *keys) for loop in dispatch["loops"]] == [
        (1, None, False, 3, 9, 8 + 4 * 32, 7),
        (2, 0, True, 9, 36, 32, 9),
        (1, None, False, 3, 15, 8, 16),
    ]
    # Two waves run side by side on one SIMD, and the third has its own.
    assert pick(dispatch["loops"][1], "mfma_efficiency_per_wave", "mfma_efficiency_per_simd") == (0.5, 0.75)
    phases = {phase["phase"]: phase["cycles"] // 3 for phase in dispatch["phases"]}
    assert phases == {"prologue": 20, "loops": 3 * 136 + 40, "between": 8, "epilogue": 8, "no_loop": 0}
    rows = tickscope("stats", tmp_path, "--by", "loop", "--format", "csv").rows
    assert [pick(row, "Depth", "Iterations", "CyclesPerIteration", "MfmaPerWave", "Line") for row in rows[1:]] == [
        ("2", "36", "32.00", "0.5000", "9"),
        ("1", "15", "8.00", "", "16"),
    ]
    document = tickscope("stats", tmp_path, "--by", "loop", "--format", "json").json
    assert document["by"] == "loop" and document["dispatches"][0]["rows"] == dispatch["loops"]
    assert re.search(
        r"\n {4}0x\w+ \(main\) .* 32\.0 .* 50\.0% +75\.0%", tickscope("stats", tmp_path, "--by", "loop").out
    )


@pytest.mark.parametrize(
    "source",
    [
        pytest.param(
            f"top:\ns_cbranch_scc1 out ! taken=n == 6\n{times(4, ADD)}\ns_branch top\nout:\ns_endpgm", id="tested first"
        ),
        pytest.param(
            f"s_branch body\nlatch:\n{ADD}\nbody:\n{times(4, ADD)}\ns_cbranch_scc1 latch ! taken=n < 5\ns_endpgm",
            id="rotated",
        ),
        pytest.param(
            looped(f"s_cbranch_scc1 cold ! taken=n == 2\nback:\n{times(4, ADD)}", 6) + f"\ncold:\n{ADD}\ns_branch back",
            id="with a block placed after it",
        ),
        pytest.param(
            looped(f"s_cbranch_scc1 skip ! taken=n % 2\n{ADD}\nskip:\n{times(4, ADD)}", 6), id="with a branch inside"
        ),
    ],
)
def test_a_loop_is_found_however_it_is_laid_out(source, tmp_path):
    assert [loop["iterations"] for loop in explained(put_timed(tmp_path, source))["loops"]] == [6]


def test_a_backward_jump_is_no_loop_and_nor_are_two_calls(tmp_path):
    call = 's_swappc_b64 s[30:31], s[4:5] ! call="helper"'
    helper = f"\nfunction helper\n{times(3, ADD)}\ns_setpc_b64 s[30:31]"
    straight = f"s_branch far\nnear:\n{call}\n{ADD}\n{call}\n{ADD}\ns_endpgm\nfar:\n{ADD}\ns_branch near"
    assert explained(put_timed(tmp_path / "a", straight + helper))["loops"] == []
    (loop,) = explained(put_timed(tmp_path / "b", looped(f"{call}\n{ADD}", 5) + helper))["loops"]
    assert pick(loop, "iterations", "instructions") == (5, 5 * 7)


def test_iterations_fold_into_medians_and_outliers(tmp_path):
    chance = random.Random(1)
    stalls = [4 * chance.randrange(2, 3000) for _ in range(101)]
    stalls[40] = 100_000
    dispatch = explained(put_timed(tmp_path, looped(f"{LOAD}\n{WAIT} ! stall={stalls}[n]", 101)))
    (loop,), wait = dispatch["loops"], dispatch["instructions"][2]
    expected = [sorted(stalls)[rank] for rank in (0, 10, 50, 90, 100)]
    assert list(pick(wait, "min", "p10", "median", "p90", "max")) == expected
    assert list(pick(loop, "min", "p10", "median", "p90", "max")) == [cycles + 8 for cycles in expected]
    begin = 104 + sum(stalls[:40]) + 40 * 8
    assert pick(loop["outlier_iterations"][0], "begin", "end") == (begin, begin + 100_008)
    assert loop["typical"]["end"] - loop["typical"]["begin"] == loop["median"]
    assert f"from cycle {begin:,}" in tickscope("explain", tmp_path, "--show", "iteration").out


def test_a_slow_wave_is_an_outlier(tmp_path):
    put_timed(tmp_path, looped(f"{ADD} ! stall=40 + 100 * (wave == 2)"), [Wave(simd=i) for i in range(4)])
    assert [wave["simd"] for wave in explained(tmp_path)["loops"][0]["outlier_waves"]] == [2]


def test_a_bubble_is_charged_to_the_wait_and_the_load_behind_it(tmp_path):
    dispatch = explained(put_timed(tmp_path, looped(f"{MFMA}\n{LOAD}\n{times(2, ADD)}\n{WAIT} ! stall=200")))
    pipe, (wait,) = dispatch["matrix_pipe"], dispatch["waits"]
    assert pick(pipe, "busy", "bubbles") == (160, 9 * 204) and pipe["causes"]["wait_memory"] == wait["bubble"] == 1800
    assert pick(wait, "lead_instructions", "lead_cycles", "uncertain") == (3, 12, 0) and wait["producer"]["line"] == 4
    assert [pick(line, "line", "caused") for line in dispatch["lines"] if line["caused"]] == [(4, 2000)]
    assert re.search(
        r"for +0x\w+ +global_load_dword .*planned.hip:4", tickscope("explain", tmp_path, "--show", "matrix").out
    )


@pytest.mark.parametrize(
    ("chip", "text", "cycles"),
    [
        ("gfx950", "v_mfma_f32_32x32x16_f16 v[16:31], v[0:3], v[4:7], v[16:31]", 32),
        ("gfx950", "v_mfma_f32_16x16x128_f8f6f4 v[16:19], v[0:7], v[8:15], v[16:19]", 32),
        ("gfx950", "v_mfma_f32_16x16x128_f8f6f4 v[16:19], v[0:3], v[8:11], v[16:19] cbsz:4 blgp:4", 16),
        ("gfx942", "v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[4:5], v[8:11]", 16),
        ("gfx90a", "v_mfma_f32_16x16x16f16 v[8:11], v[0:1], v[4:5], v[8:11]", 32),
        ("gfx1100", "v_wmma_f32_16x16x16_f16 v[16:23], v[0:7], v[8:15], v[16:23]", 32),
        ("gfx1250", "v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[16:23]", None),
    ],
)
def test_matrix_cycles_come_from_the_table_or_are_called_unknown(chip, text, cycles, tmp_path):
    dispatch = explained(put_timed(tmp_path, looped(f"{text} ! stall=60"), chip=chip))
    assert dispatch["instructions"][1]["matrix_cycles"] == cycles
    assert (dispatch["loops"][0]["mfma_efficiency_per_wave"] is None) == (cycles is None)
    assert ("figures are a guess" in tickscope("explain", tmp_path, "--show", "matrix").out) == (cycles is None)


@pytest.mark.parametrize(
    ("chip", "source", "line", "cause", "uncertain"),
    [
        ("gfx950", f"{LOAD}\n{LOAD}\n{LOAD}\ns_waitcnt vmcnt(1)", 2, "wait_memory", 0),
        ("gfx950", "s_load_dword s0, s[0:1], 0\ns_load_dword s1, s[0:1], 4\ns_waitcnt lgkmcnt(0)", 2, "wait_scalar", 1),
        ("gfx950", f"{LOAD}\n{DS_READ}\ns_waitcnt vmcnt(0) lgkmcnt(0)", 1, "wait_memory", 1),
        ("gfx950", f"{LOAD}\n{ADD} ! stall=4000\n{DS_READ}\ns_waitcnt vmcnt(0) lgkmcnt(0)", 3, "wait_lds", 1),
        ("gfx1100", f"global_store_b32 v[0:1], v2, off\n{LOAD}\ns_waitcnt_vscnt null, 0", 1, "wait_memory", 0),
        ("gfx1201", f"{DS_READ}\ns_load_b32 s0, s[0:1], 0\ns_wait_dscnt 0", 1, "wait_lds", 0),
        ("gfx1201", f"s_load_b32 s0, s[0:1], 0\n{DS_READ}\ns_wait_kmcnt 0", 1, "wait_scalar", 0),
        ("gfx1250", f"global_load_async_to_lds_b32 v1, v[2:3], off\n{LOAD}\ns_wait_asynccnt 0", 1, "wait_memory", 0),
        ("gfx950", f"{ADD}\n{WAIT}", None, "wait_memory", 0),
    ],
)
def test_which_operation_a_wait_blocked_on(chip, source, line, cause, uncertain, tmp_path):
    (wait,) = explained(put_timed(tmp_path, f"{source} ! stall=200\n{ADD}\ns_endpgm", chip=chip))["waits"]
    assert ((wait["producer"] or {}).get("line"), *pick(wait, "cause", "uncertain", "cycles")) == (
        line,
        cause,
        uncertain,
        200,
    )


def test_hidden_cycles_equal_a_count_cycle_by_cycle(tmp_path):
    chance = random.Random(2)
    stall = lambda: f"stall={[[4 * chance.randrange(12) for _ in range(6)] for _ in range(3)]}[wave][n]"  # noqa: E731
    body = "\n".join(f"{chance.choice([ADD, ADD, LOAD, 's_mov_b32 s0, 0', WAIT])} ! {stall()}" for _ in range(30))
    put_timed(tmp_path, looped(body, 6), [Wave(slot=i, begin=100 + 40 * i) for i in range(3)])
    records = [
        (row["category"], *(int(row[x]) for x in ("time", "stall", "duration", "vaddr")))
        for row in tickscope("dump", tmp_path, "records").rows
    ]
    busy = {pipe: set() for pipe in ("VALU", "VMEM", "SALU")}
    for category, time, stall, duration, _ in sorted(records, key=lambda record: record[1] + record[2]):
        if category in busy:
            start = max(time + stall, max(busy[category], default=0) + 1)
            busy[category] |= set(range(start, start + duration - stall))
    vector, memory, scalar = busy.values()
    hidden = Counter()
    for category, time, stall, duration, address in records:
        whole, stalled = set(range(time, time + duration)), set(range(time, time + stall))
        choices = {
            "VALU": [stalled & vector],
            "VMEM": [whole & vector, stalled & memory],
            "SALU": [whole & (vector | memory), stalled & scalar],
        }
        hidden[address] += max(map(len, choices.get(category, [whole & (vector | memory | scalar)])))
    assert {
        row["vaddr"]: row["hidden"] for row in explained(tmp_path)["instructions"]
    } == hidden and hidden.total() > 1000


@pytest.mark.parametrize("chip", ["gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1151", "gfx1201"])
def test_occupancy_agrees_with_the_compiler(chip, tmp_path):
    counts = [24, 64, 65, 96, 100, 129, 200, 256]
    kernels = "".join(
        f'define amdgpu_kernel void @k{count}() "amdgpu-flat-work-group-size"="1,64" '
        f'{{ call void asm sideeffect "", "~{{v{count - 1}}}"()\n ret void }}\n'
        for count in counts
    )
    command = ["llc-22", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={chip}"]
    theirs = re.findall(
        r"; Occupancy: (\d+)", subprocess.run(command, input=kernels, text=True, capture_output=True).stdout
    )
    ours = [
        explained(put_timed(tmp_path / str(count), looped(ADD), chip=chip, vgprs=count))["occupancy"]
        for count in counts
    ]
    assert [entry["waves_per_simd"] for entry in ours] == [int(waves) for waves in theirs]


def test_call_sites_and_every_table_of_the_demo(tmp_path):
    write_demo(tmp_path, iterations=28, engines=2)  # enough for two threads
    dispatch = explained(tmp_path, "--threads", "1")
    assert dispatch == explained(tmp_path, "--threads", "4") and dispatch["records"] > 100_000
    assert {"fetch_tile", "multiply_tiles"} <= {site["callee"] for site in dispatch["call_sites"]}
    assert sum(line["cycles"] for line in dispatch["lines"]) == sum(row["cycles"] for row in dispatch["instructions"])
    text = tickscope("explain", tmp_path, "--show", "all").out
    for heading in (
        "Loops",
        "A typical iteration",
        "The matrix pipe",
        "Waits,",
        "Exposed cycles by call site",
        "Barriers",
        "Occupancy",
    ):
        assert f"\n{heading}" in text and f"\n{heading}" not in tickscope("explain", tmp_path).out


def test_records_without_code_are_budgeted_by_category(tmp_path):
    next(put_capture(tmp_path).glob("*.out")).unlink()
    result = tickscope("explain", tmp_path, "--format", "json")
    assert budget(result.json["dispatches"][0])["wait_other"] >= 64
    assert "not known" in tickscope("explain", tmp_path).out


@pytest.mark.parametrize("seed", range(8))
def test_the_budget_sums_whatever_times_a_file_gives(seed, tmp_path):
    chance, wave = random.Random(seed), wave_json()
    number = lambda: chance.choice([chance.randrange(300), chance.randrange(300), 2**33, 2**39])  # noqa: E731
    wave["wave"]["instructions"] = [
        [number(), chance.choice([6, 9]), *sorted([number(), number()]), chance.randrange(4)] for _ in range(40)
    ]
    wave["wave"]["end"] = end = 100 + number()
    result = tickscope("explain", put_decoded(tmp_path, {"se0_sm0_sl0_wv0.json": wave}), "--format", "json")
    check_sums(result.json["dispatches"][0])
    assert result.json["dispatches"][0]["wave_cycles"] == end - 100


def test_totals_alone_get_a_message(tmp_path):
    result = tickscope("explain", put(tmp_path / "stats.csv", stats_csv()), status=1)
    assert "only totals" in result.err and result.out == ""


@needs_corpus
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_budget_sums_to_the_lifetimes_of_real_waves(case, tmp_path):
    folder = copy_case(case.name, tmp_path) if case.parent.name == "att" else case
    lifetimes = Counter()
    for row in tickscope("dump", folder, "waves").rows:
        lifetimes[int(row["dispatch"]), row["records"] != "0"] += int(row["wave_end"]) - int(row["wave_begin"])
    result = tickscope("explain", folder, "--format", "json", status=0 if lifetimes else 1)
    for dispatch in result.json["dispatches"] if lifetimes else []:
        check_sums(dispatch)
        assert pick(dispatch, "wave_cycles", "untraced_wave_cycles") == tuple(
            lifetimes[dispatch["dispatch"], x] for x in (True, False)
        )


@needs_corpus
@pytest.mark.parametrize(
    "name", ["mi350-attention-4-waves", "mi350-mqa-fp4-4-waves", "mi350-attention-32-waves-a", "mi350-mqa-fp4-32-waves"]
)
def test_each_blamed_operation_is_one_that_rocprofv3_lists_for_the_wait(name):
    folder = next((CORPUS / "rocprofv3" / name).glob("ui_output*"))
    address = {row[2]: row[5] for row in json.loads((folder / "code.json").read_text())["code"]}
    waves = [json.loads(file.read_text())["wave"] for file in folder.glob("se*_wv*.json")]
    theirs = {(address[wait], address[line]) for wave in waves for wait, lines in wave["waitcnt"] for line, _ in lines}
    waits = [wait for wait in explained(folder)["waits"] if wait["producer"]]
    # AMD's analysis retires nothing while a scalar load is in flight. We name what the wait would retire, as uncertain.
    sure = {(wait["vaddr"], wait["producer"]["vaddr"]) for wait in waits if wait["uncertain"] < wait["count"]}
    assert len(sure) > 5 and sure <= theirs


@needs_code_objects
def test_a_real_gemm(tmp_path):
    dispatch = explained(copy_case("gfx950-mxfp4-pingpong", tmp_path))
    (loop,) = dispatch["loops"]
    # The listing has 32 scaled MFMAs of 4-bit inputs in the loop, and the metadata gives the registers.
    assert pick(loop, "vaddr", "iterations", "matrix_cycles") == (0x1F74, 56 * 31, 56 * 31 * 32 * 16)
    assert pick(dispatch["occupancy"], "vgprs", "waves_per_simd", "observed_waves_per_simd", "waves_per_workgroup") == (
        193,
        2,
        2,
        8,
    )
    assert dispatch["findings"][0]["finding"] == "ping_pong"
    assert dispatch["findings"][0]["cycles"] > 0.9 * budget(dispatch)["barrier"]
