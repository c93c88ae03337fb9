"""The live registers of the listing, on synthetic code. test_registers_corpus.py has real kernels."""

import random

import pytest

from gpu.divergent import random_program, run
from gpu.register_support import listed

NOT_KNOWN, KNOWN, IN_DOUBT = range(3)
USE = "global_store_dword v0, v5, s[0:1]"
OLD = "v_mov_b32_e32 v5, 0\nHERE"
OPEN, CLOSE = "v_cmp_lt_u32_e32 vcc, 1, v0\ns_and_saveexec_b64 s[2:3], vcc", "s_or_b64 exec, exec, s[2:3]"
NEW = "v_mov_b32_e32 v5, 1"
SDWA = "v_mov_b32_sdwa v5, v0 src0_sel:DWORD dst_sel:"
DPP = "v_mov_b32_dpp v5, v0 "

# The code between an old value of v5 and a use, and what of the old value is live before that code.
WRITES = [
    (NEW, ""),
    (f"{OPEN}\n{NEW}\n{CLOSE}", "v5"),
    (f"{OPEN}\ns_cbranch_execz end\n{NEW}\nend:\n{CLOSE}", "v5"),
    (f"{OPEN}\n{NEW}", ""),
    (f"{OPEN}\n{NEW}\n{USE}\n{CLOSE}\n{NEW}", ""),
    (
        f"{OPEN}\ns_xor_b64 s[2:3], exec, s[2:3]\ns_cbranch_execz else\n{NEW}\nelse:\n"
        f"s_andn2_saveexec_b64 s[2:3], s[2:3]\ns_cbranch_execz end\n{NEW}\nend:\n{CLOSE}",
        "",
    ),
    (
        f"s_mov_b64 s[2:3], 0\nloop:\n{NEW}\nv_cmp_lt_u32_e32 vcc, 1, v0\ns_or_b64 s[2:3], vcc, s[2:3]\n"
        f"s_andn2_b64 exec, exec, s[2:3]\ns_cbranch_execnz loop\n{CLOSE}",
        "",
    ),
    (f"s_mov_b32 s2, exec_lo\nv_cmpx_lt_u32_e32 1, v0\n{NEW}\ns_or_b32 exec_lo, exec_lo, s2", "v5"),
    (f"s_mov_b64 exec, 1\n{NEW}\ns_mov_b64 exec, -1", "v5"),
    (f"{NEW}\ns_mov_b64 exec, 1\ns_mov_b64 exec, -1", ""),
    (f"s_cbranch_scc1 end\n{NEW}\nend:", "v5"),
    ("v_fmac_f32_e32 v5, v0, v0", "v5"),
    ("v_dual_mov_b32 v4, v0 :: v_dual_fmac_f32 v5, v0, v0", "v5"),
    ("v_dual_fmac_f32 v4, v0, v0 :: v_dual_mov_b32 v5, v0", ""),
    ("v_dual_mov_b32 v5, v0 :: v_dual_mov_b32 v4, v5", "v5"),
    ("v_mfma_f32_4x4x1_16b_f32 v[4:7], v0, v0, 0", ""),
    ("v_mfma_f32_4x4x1_16b_f32 v[4:7], v0, v0, v[4:7]", "v5"),
    ("v_smfmac_f32_16x16x32_f16 v[4:7], v[0:1], v[0:3], v0", "v5"),
    ("v_writelane_b32 v5, s0, 3", "v5"),
    ("ds_read_u16_d16 v5, v0", "v5.h"),
    ("ds_read_u16_d16_hi v5, v0", "v5.l"),
    ("ds_read_u16_d16 v5, v0\nds_read_u16_d16_hi v5, v0", ""),
    ("v_mov_b16_e32 v5.h, v0.l", "v5.l"),
    ("v_fma_mixlo_f16 v5, v0, v0, v0", "v5.h"),
    ("v_fma_f16 v5, v0, v0, v0 op_sel:[0,0,0,1]", "v5.l"),
    ("v_pk_add_f16 v5, v0, v0 op_sel:[0,1]", ""),
    ("v_cvt_pk_fp8_f32 v5, v0, v0", "v5.h"),
    ("v_cvt_pk_fp8_f32 v5, v0, v0\nv_cvt_pk_fp8_f32 v5, v0, v0 op_sel:[0,0,1]", ""),
    (f"{SDWA}WORD_1 dst_unused:UNUSED_PAD", ""),
    (f"{SDWA}WORD_1 dst_unused:UNUSED_PRESERVE", "v5.l"),
    (f"{SDWA}BYTE_0 dst_unused:UNUSED_PRESERVE", "v5"),
    (f"{DPP}quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0xf", ""),
    (f"{DPP}quad_perm:[1,0,3,2] row_mask:0xa bank_mask:0xf", "v5"),
    (f"{DPP}row_shr:1 row_mask:0xf bank_mask:0xf", "v5"),
    (f"{DPP}row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1", ""),
    (f"v_cmpx_lt_f32_dpp v5, v0 quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0xf\n{NEW}", "v5"),
    ("buffer_load_dword v5, s[0:3], 0 offen lds", "v5"),
    ("global_atomic_add v5, v0, v0, s[0:1] sc0", ""),
    (f"global_store_short v0, v5, s[0:1]\n{NEW}", "v5.l"),
    (f"v_pk_mul_f32 v[2:3], v[4:5], v[0:1] op_sel_hi:[0,1]\n{NEW}", ""),
    (f"v_pk_mul_f32 v[2:3], v[4:5], v[0:1]\n{NEW}", "v5"),
]
# An instruction, and the special registers that it reads and writes without naming them.
IMPLICIT = {
    "s_add_u32 s0, s1, s2": ("", "scc"),
    "s_addc_u32 s0, s1, s2": ("scc", "scc"),
    "s_add_nc_u64 s[0:1], s[0:1], s[2:3]": ("", ""),
    "s_add_f32 s0, s1, s2": ("", ""),
    "s_mul_i32 s0, s1, s2": ("", ""),
    "s_cselect_b32 s0, s1, s2": ("scc", ""),
    "s_cbranch_vccz 0": ("vcc", ""),
    "s_and_saveexec_b64 s[0:1], s[2:3]": ("exec", "scc exec"),
    "v_cmpx_lt_u32_e32 1, v0": ("exec", "exec"),
    "v_div_fmas_f32 v0, v0, v0, v0": ("vcc exec", ""),
    "v_dual_mov_b32 v0, v1 :: v_dual_cndmask_b32 v1, v2, v3": ("vcc exec", ""),
    "v_readlane_b32 s0, v0, 1": ("", ""),
    "buffer_load_dword v1, s[0:3], 0 offen lds": ("m0 exec", ""),
    "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)": ("", ""),
}


def kernel(source):
    return source.replace("HERE", "s_nop 7") + "\ns_endpgm"


def test_a_write_ends_a_value_only_where_it_replaces_it(tmp_path):
    with listed(tmp_path, *(kernel(f"{OLD}\n{code}\n{USE}") for code, _ in WRITES)) as functions:
        lives = [function.live(1)["vector"].split(", ") for function in functions]
    found = ["".join(name for name in live if name.startswith("v5")) for live in lives]
    assert [(code, left) for (code, _), left in zip(WRITES, found, strict=True)] == WRITES


def test_implicit_operands(tmp_path):
    with listed(tmp_path, kernel("\n".join(IMPLICIT))) as (function,):
        for row, expected in enumerate(IMPLICIT.values()):
            operands = function.explain(row)["implicit"]
            found = [" ".join(x["name"] for x in operands if x["use"] != unless) for unless in ("write", "read")]
            assert tuple(found) == expected, function.texts[row]


def test_counts_follow_a_loop_and_leave_out_what_holds_nothing_yet(tmp_path):
    source = """s_load_dword s4, s[0:1], 0x0
        v_accvgpr_write_b32 a7, 0
        loop:
        v_writelane_b32 v9, s4, 0
        v_accvgpr_read_b32 v3, a7
        v_readlane_b32 s5, v9, 0
        s_cmp_lt_u32 s5, 9
        s_cbranch_scc1 loop
        ds_write_b32 v0, v3
        s_endpgm
        s_nop 0"""
    with listed(tmp_path, source) as (function,):
        expected = [(1, 0, 2), (1, 0, 1), (2, 1, 1), (2, 1, 1), (3, 1, 1), (3, 1, 2), (3, 1, 1), (2, 0, 0), (0, 0, 0)]
        assert function.counts() == [(*row, KNOWN) for row in expected] + [(0, 0, 0, NOT_KNOWN)]
        entry = {"vector": "v0", "accumulator": "", "scalar": "s[0:1]", "special": "exec_lo", "unset": "v9"}
        assert function.live(0) == entry | {"doubts": []}
        assert function.live(6)["special"] == "scc, exec_lo"


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("s_swappc_b64 s[30:31], s[4:5]", "a call"),
        ("s_setpc_b64 s[4:5]", "a jump"),
        ("s_cbranch_scc1 999", "a jump"),
        ("v_movrels_b32_e32 v1, v2", "vector registers by index"),
        ("s_set_gpr_idx_on s4, gpr_idx(SRC0)", "vector registers by index"),
        ("s_movrels_b32 s1, s2", "scalar registers by index"),
        ("v_unknown 0x7e000000", "not be decoded"),
        ("v_mov_b32_e32 v999, 0", "not be decoded"),
    ],
)
def test_counts_are_in_doubt_up_to_what_cannot_be_followed(tmp_path, text, doubt):
    with listed(tmp_path, kernel(f"HERE\n{text}\n{USE}")) as (function,):
        assert [row[3] for row in function.counts()] == [IN_DOUBT, IN_DOUBT, KNOWN, KNOWN]
        (found,) = function.live(0)["doubts"]
        assert doubt in found


def test_a_long_branch_is_followed(tmp_path):
    jump = "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, 16\ns_addc_u32 s5, s5, 0\ns_setpc_b64 s[4:5]"
    with listed(tmp_path, kernel(f"{OLD}\n{jump}\n{NEW}\n{USE}")) as (function,):
        assert (function.live(1)["vector"], function.live(1)["doubts"]) == ("v0, v5", [])


def test_all_that_a_lane_reads_is_live_since_its_write_and_is_found_from_the_read(tmp_path):
    checked = 0
    with listed(tmp_path, *(random_program(random.Random(seed)) for seed in range(60))) as functions:
        for seed, function in enumerate(functions):
            live = [function.live_set(row) for row in range(len(function.texts))]
            pairs = set()
            for attempt in range(8):
                ran, reads = run(function.texts, random.Random(attempt))
                for name, write, read in set(reads):
                    assert all(name in live[row] for row in ran[write + 1 : read + 1]), (seed, name, ran[read])
                    pairs.add((name, ran[write], ran[read]))
            for name, write, read in pairs:
                operands = [word.rstrip(",") for word in function.texts[read].split() if word[0] == "v" and "_" not in word]
                operand = len(operands) - 1 - operands[::-1].index(name)
                writers = [x["label"] for x in function.uses(read, operand)["before"]["links"] if x["writes"]]
                assert function.first + write in writers, (seed, name, write, read)
            checked += len(pairs)
    assert checked > 500


def test_a_listing_of_200000_instructions(tmp_path):
    unit = f"{OPEN}\ns_cbranch_execz 2\nv_not_b32_e32 v1, v0\nv_add_u32_e32 v5, v5, v1\n{CLOSE}\ns_cbranch_scc1 65529\n"
    with listed(tmp_path, f"v_mov_b32_e32 v5, 0\nv_mov_b32_e32 v9, 0\n{unit * 28572}ds_write_b32 v9, v5\ns_endpgm") as (f,):
        assert [row[0] for row in f.counts()[2:-2]] == [3, 3, 3, 3, 4, 3, 3] * 28572
        (writer,) = f.uses(len(f.texts) - 2, 0)["before"]["links"]
        assert writer["label"] == f.first + 1
        readers = f.uses(2, 1)["after"]
        assert readers["omitsReads"] and readers["ends"] == {"wave": "v0"}


def test_a_graph_that_would_take_too_long_is_not_known(tmp_path):
    # Each branch leads to the one before, so a pass in the order of addresses gets only one further.
    with listed(tmp_path, "s_branch 9001\ns_endpgm\n" + "s_branch 65534\n" * 9001) as (function,):
        assert {row[3] for row in function.counts()} == {NOT_KNOWN}
        assert function.client.ask("liveSet", label=function.first)["isSolved"] is False


def test_nonsense_is_refused(tmp_path):
    with listed(tmp_path, kernel(NEW)) as (function,):
        for label in (None, -1, 0, "x", 1e300, function.first + 2):
            for query in ("liveSet", "instruction", "registerUses"):
                assert "does not exist" in function.client.ask(query, label=label, operand=0)["error"]
        for operand in (None, -1, 2, 1e300):
            assert "does not exist" in function.uses(0, operand)["error"]
