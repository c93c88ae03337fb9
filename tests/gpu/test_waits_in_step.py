"""Waits that can put the stitcher out of step: s_barrier_wait among IMMED instructions, and waits on a register."""

import gzip
import random

import pytest

from gpu.writer import RULES, parse_script, write_script
from support import CORPUS, needs_code_objects, tickscope

WAIT = "s_barrier_wait -1"
# Each takes 4 bytes. The statement is the token that it sends.
TOKENS = {
    "s_nop 0": "immed",
    "s_wait_dscnt 0": "immed",
    "s_barrier_signal -1": "inst barrier_signal",
    "s_mov_b32 s0, 0": "inst salu",
    "v_nop": "valu",
    "s_delay_alu 0": None,
}


def capture(folder, chip, code, trace, header=""):
    lines = "\n".join(code)
    text = f"chip {chip}\n[kernel]\n{lines}\ns_endpgm\n[trace]\n{header}\nsignature; load 1; dispatch kernel\n{trace}"
    write_script(parse_script(text), folder)
    return folder


def wave(code, blocks, skips_vectors=False, end="+8 wave_end"):
    """`blocks` says for each wait whether it blocks, and so sends nothing. Gives the statements, and the index
    of each record's instruction."""
    statements, records, pause, blocks = ["+100 wave_start"], [], 0, iter(blocks)
    for index, text in enumerate(code):
        if text == WAIT and next(blocks):
            # Silent waits in a row share one record, and one before the wave's first record has none.
            if records and not pause:
                records.append(index)
            pause = 60
        elif token := "immed" if text == WAIT or (skips_vectors and text == "v_nop") else TOKENS[text]:
            statements.append(f"+{pause + (3 if text == WAIT else 1)} {token}")
            records.append(index)
            pause = 0
    return "; ".join([*statements, end]), [*records, len(code)]


def placed(folder, rules):
    """The index of each record's instruction. No warning may come."""
    rows = tickscope("dump", folder, "records", "--strict", "--rules", rules).rows
    last = max(int(row["vaddr"]) for row in rows)
    return [(int(row["vaddr"]) - last) // 4 for row in rows]


def check(folder, code, waves):
    capture(folder, "gfx1201", code, "\n".join(trace for trace, _ in waves), "header exclude_barrier_wait=1")
    for rules in RULES:
        assert [index + len(code) for index in placed(folder, rules)] == [x for _, records in waves for x in records]


@pytest.mark.parametrize(
    "code",
    [
        ["s_nop 0", "s_barrier_signal -1", WAIT, *["s_nop 0"] * 4, "s_barrier_signal -1", WAIT, "s_nop 0"],
        [WAIT, "s_nop 0", "v_nop", WAIT, "s_delay_alu 0", "s_wait_dscnt 0"],
        ["v_nop", WAIT, "s_nop 0", WAIT, "s_nop 0", "s_mov_b32 s0, 0"],
        ["v_nop", WAIT, *["s_nop 0"] * 300, "s_barrier_signal -1", WAIT, "v_nop"],
    ],
    ids=["signals", "first", "one run", "past the look-ahead"],
)
def test_each_execution_of_a_barrier_wait_may_be_silent_or_not(code, tmp_path):
    check(tmp_path, code, [wave(code, [first, second]) for first in (False, True) for second in (False, True)])


def test_a_wave_whose_end_has_no_record(tmp_path):
    code = ["v_nop", WAIT, "s_nop 0"]
    waves = [wave(code, [blocks], end="+1 wave_end") for blocks in (False, True)]
    check(tmp_path, code, [*((trace, records[:-1]) for trace, records in waves), wave(code, [False])])


@pytest.mark.parametrize("seed", range(12))
def test_random_placements_of_barrier_waits(seed, tmp_path):
    generator = random.Random(seed)
    pieces = [[text] for text in TOKENS] + [[WAIT, "s_nop 0"], [WAIT, "v_nop"], [WAIT, "s_barrier_signal -1"]]
    code = [text for piece in generator.choices(pieces, k=150) for text in piece] + ["s_mov_b32 s0, 0"]
    waves = [wave(code, [generator.random() < 0.5 for _ in code], number % 3 == 0) for number in range(9)]
    check(tmp_path, code, waves)


def test_wrong_code_after_a_barrier_wait_is_still_noticed(tmp_path):
    trace = "@100 wave_start; +4 valu; +3 immed; +1 immed; +1 immed; +1 inst salu; +8 wave_end"
    capture(tmp_path, "gfx1201", ["v_nop", WAIT, "s_nop 0", "s_mov_b32 s0, 0"], trace, "header exclude_barrier_wait=1")
    assert "CODE_MISMATCH" in tickscope("stats", tmp_path).codes


@needs_code_objects
@pytest.mark.parametrize("rules", RULES)
def test_real_barrier_waits_among_nops(rules):
    case = CORPUS / "containers/gfx1201-wave-sync"
    result = tickscope("dump", case, "records", "--rules", rules)
    assert (result.out, result.err) == (gzip.decompress((case / "expected/records.csv.gz").read_bytes()).decode(), "")
    assert "1. Waves sleep" in tickscope("explain", case, "--rules", rules).out


# LLVM 22 assembles these only with `null` for RDNA3, so they are words: s_waitcnt_vscnt and its three neighbours.
VSCNT = {"gfx1030": 0xBB800000, "gfx1100": 0xBC000000}
VCC_LO, S5, EXEC_LO = 106, 5, 126


@pytest.mark.parametrize("chip", VSCNT)
@pytest.mark.parametrize("token", ["inst salu", "immed"])
def test_a_wait_on_a_register_may_run_as_a_scalar_instruction(chip, token, tmp_path):
    words = [VSCNT[chip] + (form << 23) + (register << 16) for form in range(4) for register in (VCC_LO, S5, EXEC_LO)]
    trace = "; ".join(["@100 wave_start; +4 valu", *[f"+4 {token}"] * len(words), "+4 valu; +8 wave_end"])
    capture(tmp_path, chip, ["v_nop", *(f".long {word:#x}" for word in words), "v_nop"], trace)
    for rules in RULES:
        assert placed(tmp_path, rules) == list(range(-len(words) - 2, 1))
    assert "s_waitcnt_expcnt vcc_lo" in tickscope("stats", tmp_path, "--format", "csv").out


def test_a_wait_without_a_register_does_not(tmp_path):
    trace = "@100 wave_start; +4 valu; +4 inst salu; +8 wave_end"
    capture(tmp_path, "gfx1100", ["v_nop", "s_waitcnt_vscnt null, 0"], trace)
    assert "CODE_MISMATCH" in tickscope("stats", tmp_path).codes


def test_a_wait_on_a_register_proves_no_return(tmp_path):
    code = ["global_load_dword v0, v[0:1], off", "s_waitcnt_vmcnt s5, 0", "s_waitcnt_vmcnt null, 0"]
    capture(tmp_path, "gfx1030", code, "@100 wave_start; +4 inst 33; +8 inst salu; +40 immed; +8 wave_end")
    assert [row["certain"] for row in tickscope("dump", tmp_path, "waits", "--strict").rows] == ["0", "1"]
