"""What the listing says of an instruction, on synthetic code. test_registers_corpus.py covers the real mnemonics."""

from gpu.register_support import WITHOUT_ANALYSIS, functions_of, listed
from gpu.timed import DS_READ, LOAD, MFMA, WMMA, put_timed
from viewer_client import viewer

PURPOSES = {
    "v_add_f32_e32 v0, v1, v2": "A + B, for 32-bit floats",
    "v_add_lshl_u32 v0, v1, v2, v3": "(A + B) << C",
    "v_subrev_nc_u32_e64 v0, v1, v2": "B - A, for unsigned 32-bit integers",
    "v_lshlrev_b64 v[0:1], 2, v[2:3]": "Shifts B left by A bits, for 64-bit values",
    "s_lshl_b32 s0, s1, 2": "Shifts A left by B bits",
    "v_cmp_nlt_f16_e32 vcc, v0, v1": "A >= B or either is NaN, for 16-bit floats",
    "v_cmp_u_f32_e64 s[0:1], v0, v1": "A or B is NaN",
    "s_cmpk_gt_u32 s0, 0x10": "SCC to whether A > B, for unsigned 32-bit integers",
    "v_cvt_pk_bf16_f32 v0, v1, v2": "two 32-bit floats to bfloat16 values",
    "v_mul_hi_i32_i24_e32 v0, v1, v2": "bits from 32 on of A * B, for signed 24-bit integers",
    "v_pk_fma_f32 v[0:1], v[2:3], v[4:5], v[6:7]": "two packed values",
    "v_mov_b32_dpp v0, v1 row_shr:1": "comes from another lane",
    "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], 0": "D (32x32) = A (32x8) * B (8x32) + C. The inputs are 16-bit",
    "v_mfma_f32_4x4x4_16b_f16 a[0:3], v[0:1], v[2:3], 0": "16 separate blocks",
    "v_mfma_f32_16x16x32_bf8_fp8 a[0:3], v[0:1], v[2:3], 0": "E5M2 in A, E4M3 in B",
    "ds_read2st64_b64 v[0:3], v4": "16 bytes for each lane from LDS, half from each",
    "s_load_dwordx16 s[0:15], s[0:1], 0x0": "64 bytes into scalar registers",
    "global_load_ubyte v0, v[0:1], off": "1 byte for each lane from global memory",
    "buffer_load_dwordx4 v0, s[0:3], 0 offen lds": "straight into LDS",
    "scratch_store_short_d16_hi off, v0, off": "2 bytes for each lane from the high half of a register, to its private",
}
FAMILIES = {
    "v_frobnicate_f32 v0, v1": "A vector instruction",
    "v_add_f128 v0, v1, v2": "A vector instruction",
    "v_mfma_new a0": "A matrix instruction",
    "s_frobnicate": "A scalar instruction",
    "ds_frobnicate v0": "An instruction for LDS",
    "global_frobnicate v0": "A vector memory instruction for global memory",
    "s_waitcnt_unknown 0x1": "The disassembler refused",
    "<b>" + "x" * 200: "An instruction of no family",
}
OPERANDS = {
    "s_wait_loadcnt_dscnt 0x201": ["loadcnt(2): until at most 2 of the wave's vector memory loads are", "dscnt(1): until"],
    "s_wait_kmcnt 0x1": ["kmcnt(1): until at most 1 of the wave's scalar loads and messages is outstanding. Scalar"],
    "s_wait_alu 0xfffd": ["va_vcc(0)"],
    "s_waitcnt_depctr 0x2ffe": ["va_vdst(2)", "sa_sdst(0)"],
    "s_wait_alu depctr_va_sdst(0) depctr_vm_vsrc(3)": ["va_sdst(0)", "vm_vsrc(3)"],
    "s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(TRANS32_DEP_1)": [
        "instid0(VALU_DEP_2): the next instruction needs the result of the vector instruction 2 back",
        "instid1(TRANS32_DEP_1): the one after the next",
    ],
    "s_nop 3": ["It fills 4 issue slots"],
    "s_clause 0x2": ["The clause has the next 3 instructions"],
    "s_mov_b32 s0, 1": [],
}


def replies(folder, texts):
    with listed(folder, "\n".join(texts)) as (function,):
        return [function.explain(row) for row in range(len(texts))]


def test_a_purpose_has_the_types_sizes_and_order_that_the_mnemonic_gives(tmp_path):
    for reply, expected in zip(replies(tmp_path, PURPOSES), PURPOSES.values(), strict=True):
        (operation,) = reply["operations"]
        assert operation["isKnown"] and expected in operation["purpose"]


def test_an_unknown_opcode_gets_its_family_and_no_more(tmp_path):
    for reply, expected in zip(replies(tmp_path, FAMILIES), FAMILIES.values(), strict=True):
        (operation,) = reply["operations"]
        assert not operation["isKnown"] and operation["purpose"].startswith(expected)
        assert "not known" in operation["purpose"]


def test_the_operands_of_waits(tmp_path):
    for reply, expected in zip(replies(tmp_path, OPERANDS), OPERANDS.values(), strict=True):
        lines = reply["operands"].splitlines()
        assert [line[: len(start)] for line, start in zip(lines, expected, strict=True)] == expected


def facts_on(folder, chip, *texts):
    with viewer(put_timed(folder / chip, "\n".join([*texts, "s_endpgm"]), chip=chip), *WITHOUT_ANALYSIS) as client:
        (function,) = functions_of(client)
        return [function.explain(row) for row in range(len(texts))]


def test_pipes_cycles_and_counters_are_those_of_the_chip(tmp_path):
    store = "global_store_dword v[0:1], v2, off"
    cdna = facts_on(tmp_path, "gfx950", MFMA, "v_exp_f32 v0, v1", DS_READ, store, "s_mov_b32 s0, 1", "s_waitcnt vmcnt(2)")
    assert [(x["pipe"], x["cycles"][:12], x["counters"], x["recorded"]) for x in cdna] == [
        ("matrix (MFMA)", "16 on the ma", "", "issue"),
        ("vector ALU (VALU), as a transcendental", "at least 8 t", "", "issue"),
        ("LDS", "at least 2 o", "lgkmcnt", "issue"),
        ("vector memory (VMEM)", "about 4 of t", "vmcnt", "issue"),
        ("scalar ALU (SALU)", "not known", "", "issue"),
        ("none: it only steers the wave", "as long as i", "", None),
    ]
    assert "at most 2 of the wave's vector memory loads and stores" in cdna[-1]["operands"]
    rdna = facts_on(tmp_path, "gfx1201", WMMA, LOAD, store, "v_dual_mov_b32 v0, v1 :: v_dual_fmac_f32 v3, v2, v4")
    assert [(x["cycles"][:10], x["counters"], x["recorded"]) for x in rdna[:3]] == [
        ("16 on the ", "", "execution"),
        ("about 1 of", "loadcnt", "execution"),
        ("about 1 of", "storecnt", "execution"),
    ]
    assert [x["mnemonic"] for x in rdna[3]["operations"]] == ["v_dual_mov_b32", "v_dual_fmac_f32"]


def test_without_a_chip_no_cycles_are_given(tmp_path):
    found = [(x["cycles"], x["counters"]) for x in replies(tmp_path, ["v_mov_b32_e32 v0, 1", LOAD])]
    assert found == [("not known", ""), ("not known", "not known without the chip")]
