"""Findings that know a pattern, and advice that fits the operands. Each planted kernel has a healthy twin."""

import json
import re
import subprocess

import pytest

from gpu.capture import put
from gpu.timed import ADD, DS_READ, LOAD, MFMA, Wave, explained, findings, looped, pick, put_timed, simds, times
from gpu.writer.capture import AGENT
from support import tickscope

WORK = times(20, ADD)
WAIT = "s_waitcnt vmcnt(0)"
WIDE_READ = "ds_read_b128 v[4:7], v0"
WIDE_LOAD = "global_load_dwordx4 v[4:7], v[0:1], off"
INTO_LDS = "buffer_load_dwordx4 v0, s[0:3], 0 offen lds"


def planted(tmp_path, key, sick, healthy, waves=lambda: None, **options):
    """The sick kernel's first finding, which the healthy one must lack."""
    first = next(iter(findings(put_timed(tmp_path / "sick", sick, waves(), **options)).values()))
    assert first["finding"] == key
    assert key not in findings(put_timed(tmp_path / "healthy", healthy, waves(), **options))
    return first


def compiled(body, flags=""):
    """What the compiler makes of a function from the floats %a and %b to %r."""
    module = f"define float @f(float %a, float %b) {flags} {{\n{body}\nret float %r\n}}"
    command = ["llc-22", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx950"]
    listing = subprocess.run(command, input=module, text=True, capture_output=True, check=True).stdout
    return "\n".join(re.findall(r"^\t(v_.*|s_nop.*|s_mov.*)", listing, re.MULTILINE))


def test_waits_between_loads_into_lds_and_reads_are_one_finding(tmp_path):
    at_once, later = f"{INTO_LDS}\n{WAIT} ! stall=400\n", f"{INTO_LDS}\n{WORK}\n{WAIT} ! stall=200\n"
    sick = looped(f"{at_once}{WIDE_READ}\n{later}{ADD}\n{WIDE_READ}")
    healthy = looped(f"{at_once}s_barrier\n{WIDE_READ}\n{later}s_barrier\n{WIDE_READ}")
    first = planted(tmp_path, "lds_dma_wait", sick, healthy)
    assert (first["cycles"], len(first["evidence"])) == (6000, 2) and "alias" in first["advice"]
    assert list(findings(tmp_path / "sick")) == ["lds_dma_wait"]


def test_a_wait_for_a_load_into_registers_is_not_blamed_on_the_compiler(tmp_path):
    source = looped(f"{WIDE_LOAD}\n{WAIT} ! stall=400\nds_write_b128 v0, v[4:7]")
    assert list(findings(put_timed(tmp_path, source))) == ["late_load"]


# A SIMD issues a ds_read_b128 every so many cycles without conflicts, while so many SIMDs read.
@pytest.mark.parametrize(("chip", "readers", "interval"), [("gfx950", 4, 16), ("gfx950", 1, 8), ("gfx942", 4, 32)])
@pytest.mark.parametrize("ways", [2, 4])
def test_bank_conflicts_show_in_the_issue_intervals(chip, readers, interval, ways, tmp_path):
    kernel = lambda cycles: looped(f"{times(16, f'{WIDE_READ} ! stall={cycles - 4}')}\n{WORK}")  # noqa: E731
    first = planted(
        tmp_path, "lds_conflicts", kernel(ways * interval), kernel(interval), lambda: simds(readers), chip=chip
    )
    assert f"ds_read_b128 takes {ways}.0 times as long" in first["detail"]
    at_full_rate = findings(tmp_path / "healthy")["lds_issue"]
    assert "full rate" in at_full_rate["detail"] and not re.search("conflict|swizzle|Pad", at_full_rate["advice"])


def test_a_short_burst_proves_no_conflict(tmp_path):
    found = findings(put_timed(tmp_path, looped(f"{times(3, WIDE_READ + ' ! stall=60')}\n{WORK}"), simds()))
    assert list(found) == ["lds_issue"] and "not known" in found["lds_issue"]["advice"]


def with_counter(folder, source, conflict_cycles, name="SQ_LDS_BANK_CONFLICT"):
    put_timed(folder, source, first=f"perf c0=7 c1={conflict_cycles}; perf cu=2 c0=100 c1=100")
    if name:
        decoded = folder / f"ui_output_agent_{AGENT}_dispatch_1"
        put(decoded / "filenames.json", json.dumps({"counter_names": ["SQ_WAVES", name]}))
        put(decoded / "code.json", '{"code": []}')
    return folder


def test_the_conflict_counter_finds_what_intervals_cannot_and_overrules_them(tmp_path):
    lone = looped(f"{WIDE_READ}\n{WORK}\ns_waitcnt lgkmcnt(0) ! stall=200")
    first = next(iter(findings(with_counter(tmp_path / "sick", lone, 120)).values()))
    assert first["finding"] == "lds_conflicts" and "SQ_LDS_BANK_CONFLICT, LDS takes 4.0 times" in first["detail"]
    assert "lds_conflicts" not in findings(with_counter(tmp_path / "healthy", lone, 0))
    slow = looped(times(16, f"{WIDE_READ} ! stall=28"))
    assert "lds_conflicts" not in findings(with_counter(tmp_path / "overruled", slow, 0))


def test_counters_are_those_of_the_traced_cu_and_may_lack_names(tmp_path):
    named = explained(with_counter(tmp_path / "a", looped(WORK), 120))["counters"]
    assert [pick(x, "name", "total") for x in named[:3]] == [("SQ_WAVES", 7), ("SQ_LDS_BANK_CONFLICT", 120), (None, 0)]
    text = tickscope("explain", with_counter(tmp_path / "b", looped(WORK), 120, None), "--show", "counters").out
    assert re.search(r"120 +0\.141 +counter 1", text) and "names are in" in text


@pytest.mark.parametrize(
    ("narrow", "wide", "count", "size"),
    [("ds_read_u8 v3, v0", WIDE_READ, 4, "1 byte"), (LOAD, WIDE_LOAD, 8, "4 bytes")],
)
def test_narrow_accesses(narrow, wide, count, size, tmp_path):
    kernel = lambda access, count: looped(f"{times(count, access + ' ! stall=12')}\n{WORK}")  # noqa: E731
    first = planted(tmp_path, "narrow_accesses", kernel(narrow, count), kernel(wide, count))
    mnemonic = narrow.split()[0]
    assert first["cycles"] == 10 * count * 16 and mnemonic in first["title"]
    assert f"runs {count} {mnemonic}, each of {size} a lane. They have 100% of the stall" in first["detail"]
    assert "narrow_accesses" not in findings(put_timed(tmp_path / "few", kernel(narrow, count - 1)))


def test_gfx942_has_no_wider_load_into_lds(tmp_path):
    source = looped(times(8, "buffer_load_dword v0, s[0:3], 0 offen lds ! stall=12"))
    assert "narrow_accesses" in findings(put_timed(tmp_path / "a", source))
    assert "narrow_accesses" not in findings(put_timed(tmp_path / "b", source, chip="gfx942"))


@pytest.mark.parametrize(
    ("access", "says_wider"), [("global_load_dwordx2 v[2:3], v[0:1], off", True), (WIDE_LOAD, False)]
)
def test_only_accesses_that_can_be_wider_are_told_to_be(access, says_wider, tmp_path):
    found = findings(put_timed(tmp_path, looped(f"{access} ! stall=200\n{WORK}\n{WAIT} ! stall=200")))
    assert ["wider" in found[key]["advice"] for key in ("memory_issue", "memory_waits")] == [says_wider] * 2


def test_address_arithmetic(tmp_path):
    chain = "v_add_u32 v12, s0, v13\n" + times(9, "v_lshlrev_b32 v12, 1, v12")
    as_address, as_data = (looped(f"{chain}\nds_write_b32 {operands}\n{WORK}") for operands in ("v12, v1", "v1, v12"))
    first = planted(tmp_path, "address_arithmetic", as_address, as_data)
    assert (first["cycles"], first["detail"]) == (400, "An iteration spends 10 of its 32 instructions on this.")


def test_an_address_made_for_the_next_iteration_counts_and_one_that_is_also_data_does_not(tmp_path):
    chain = times(10, "v_add_u32 v12, 4, v12")
    use = "ds_read_b32 v3, v12"
    planted(tmp_path, "address_arithmetic", looped(f"{use}\n{chain}"), looped(f"{use}\n{chain}\nv_cvt_f32_u32 v1, v12"))


def test_exp2_as_the_compiler_expands_it(tmp_path):
    call = "%r = call float @llvm.{}.f32(float %a)"
    exact, bare = (looped(f"{compiled(call.format(name))}\n{WORK}") for name in ("exp2", "amdgcn.exp2"))
    first = planted(tmp_path, "expanded_exp2", exact, bare, vgprs=64)
    assert not any(x["instruction"].startswith("v_exp") for x in first["evidence"])
    assert first["cycles"] >= 10 * 5 * 4


def test_division_as_the_compiler_expands_it(tmp_path):
    exact, quick = (looped(f"{compiled(f'%r = fdiv {flag} float %a, %b')}\n{WORK}") for flag in ("", "afn"))
    first = planted(tmp_path, "expanded_division", exact, quick, vgprs=64)
    # Of its instructions, a reciprocal and one more would stay.
    assert first["cycles"] == 10 * 4 * (len(re.findall("^v_|^s_nop", exact, re.MULTILINE)) - 22 - 2)


def test_packed_operations_beside_a_matrix_instruction(tmp_path):
    packed = "v_pk_mul_f32 v[12:13], v[12:13], v[14:15]"
    sick, healthy = looped(f"{MFMA}\n{packed} ! stall=24\n{WORK}"), looped(f"{MFMA}\n{WORK}\n{packed} ! stall=24")
    first = planted(tmp_path, "packed_beside_matrix", sick, healthy)
    assert first["cycles"] == 240 and first["evidence"][0]["because_of"]["instruction"].startswith("v_mfma")


def test_moves_to_and_from_accumulation_registers(tmp_path):
    moves = "s_nop 2 ! stall=12\nv_accvgpr_read_b32 v1, a0\nv_accvgpr_write_b32 a1, v1"
    first = planted(tmp_path, "accumulator_moves", looped(f"{moves}\n{WORK}"), looped(WORK, after=moves))
    assert first["cycles"] == 10 * 20


@pytest.mark.parametrize(("chip", "delay"), [("gfx950", "gap=16"), ("gfx1100", "stall=4"), ("gfx1201", "gap=4")])
def test_a_dependency_names_its_producer(chip, delay, tmp_path):
    kernel = lambda source: looped(f"v_mul_f32 v5, v6, v7\nv_sub_f32 v8, {source}, v7 ! {delay}\n{ADD}")  # noqa: E731
    first = planted(tmp_path, "dependency_stalls", kernel("v5"), kernel("v6"), chip=chip)
    (evidence,) = first["evidence"]
    assert (evidence["line"], evidence["because_of"]["line"]) == (4, 3)


def test_an_s_nop_names_what_it_waits_for(tmp_path):
    source = looped("v_cmp_lt_f32 vcc, v0, v1\ns_nop 1 ! stall=8\nv_cndmask_b32 v2, v0, v1, vcc")
    assert findings(put_timed(tmp_path, source))["nops"]["evidence"][0]["because_of"]["line"] == 3


def test_an_lds_read_that_is_waited_for_at_once(tmp_path):
    wait = "s_waitcnt lgkmcnt(0)"
    sick, healthy = looped(f"{DS_READ}\n{wait} ! stall=48\n{WORK}"), looped(f"{DS_READ}\n{WORK}\n{wait}")
    assert planted(tmp_path, "late_lds_read", sick, healthy)["cycles"] == 480


@pytest.mark.parametrize(
    ("operation", "in_loop", "words"),
    [
        ("ds_bpermute_b32 v3, v0, v1", True, "DPP"),
        ("s_load_dword s0, s[0:1], 0", True, "out of the loop"),
        ("s_load_dword s0, s[0:1], 0", False, "arguments"),
        (DS_READ, True, "Read LDS earlier"),
    ],
)
def test_the_advice_for_a_short_wait_fits_what_it_waits_for(operation, in_loop, words, tmp_path):
    body = f"{operation}\n{WORK}\ns_waitcnt lgkmcnt(0) ! stall=80"
    source = looped(body) if in_loop else f"{body}\ns_endpgm"
    assert words in findings(put_timed(tmp_path, source))["lds_waits"]["advice"]


def test_a_ping_pong_schedule_keeps_its_barriers(tmp_path):
    halves = lambda: [Wave(simd=i % 4, slot=i // 4) for i in range(8)]  # noqa: E731
    stages = f"{times(10, 's_mov_b32 s0, 0')}\ns_barrier\n{times(40, ADD)}\ns_barrier"
    # One half passes a barrier more before the loop, and the other after it.
    extra = "s_cbranch_scc1 {0} ! taken={1}\ns_barrier\n{0}:"
    staggered = looped(stages, before=extra.format("ahead", "wave < 4"), after=extra.format("behind", "wave >= 4"))
    first = planted(tmp_path, "ping_pong", staggered, looped(f"{ADD} ! stall=100 * wave\n{stages}"), halves)
    assert "Keep these barriers" in first["advice"] and "fewer" not in tickscope("explain", tmp_path / "sick").out
    # Stages of 164 and 40 cycles would take their mean.
    assert first["gain_at_most_percent"] == pytest.approx(100 * (1 - 2 * 160 / (2 * 172)), abs=2)
    assert first["gain_limited_by"] == "vector pipe"


def test_the_late_wave_is_blamed_for_where_it_lost_against_its_peers(tmp_path):
    # While the others wait at the barrier it does just what they did; it lost its time long before.
    source = looped(f"{LOAD}\n{WAIT} ! stall=40 + 356 * (wave == 2)\n{times(200, 's_add_i32 s0, s0, 1')}\ns_barrier")
    dispatch = explained(put_timed(tmp_path, source, simds()))
    last = dispatch["barriers"][0]["last_wave"]
    assert pick(last, "simd", "cause", "lateness") == (2, "wait_memory", 3560)
    assert (last["at"]["instruction"], last["because_of"]["instruction"]) == (WAIT, LOAD)
    # The barrier only passes the delay on, so the load ranks first.
    first, *_, barriers = dispatch["findings"]
    assert (first["finding"], barriers["finding"]) == ("late_load", "barriers") and "memory first" in barriers["advice"]


def test_a_wave_that_started_late_is_not_blamed_on_an_instruction(tmp_path):
    (barrier,) = explained(put_timed(tmp_path, f"{WORK}\ns_barrier\ns_endpgm", [Wave(), Wave(1, begin=500)]))[
        "barriers"
    ]
    assert pick(barrier["last_wave"], "cause", "lateness", "at") == ("launch", 400, None)


def test_a_full_vector_pipe_explains_the_tail_and_the_uneven_waves(tmp_path):
    # The oldest wave has the pipe to itself, and each younger one stalls until its turn.
    source = looped(f"{ADD} ! stall=(n == 0) * 840 * (wave // 4)\n{times(19, ADD)}")
    waves = [Wave(simd=i % 4, slot=i // 4) for i in range(32)]
    found = findings(put_timed(tmp_path / "full", source, waves))
    assert list(found) == ["vector_bound"] and "v_add_f32_e32 (100%)" in found["vector_bound"]["detail"]
    waiting = looped(f"{ADD} ! stall=(n == 0) * 2400 * (wave // 4)\n{times(19, ADD)}")
    found = findings(put_timed(tmp_path / "idle", waiting, [Wave(simd=i % 4, slot=i // 4) for i in range(32)]))
    assert "vector_bound" not in found and "uneven_waves" in found


def test_a_kernel_at_the_bandwidth_of_memory(tmp_path):
    # Four waves load 1,024 bytes each. A CU's share of HBM is 14.2 bytes a cycle, if its engine's other CUs work too.
    waves = lambda: [*simds(), *(Wave(cu=2 + i, exit=3000) for i in range(7))]  # noqa: E731
    kernel = lambda stall: looped(f"{WIDE_LOAD}\n{WAIT} ! stall={stall}")  # noqa: E731
    first = planted(tmp_path, "bandwidth", kernel(292), kernel(800), waves)
    assert "96% of its share" in first["detail"] and first["gain_at_most_percent"] is None
    assert "bandwidth" not in findings(put_timed(tmp_path / "alone", kernel(292), simds()))
