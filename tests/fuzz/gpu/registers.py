from collections.abc import Iterator

ODD_FORMS = """v_dual_fmac_f32 v2, v4, v5 :: v_dual_cndmask_b32 v3, v6, v7
v_pk_fma_f32 v[2:3], v[4:5], s[2:3], v[6:7] op_sel:[1,0,0] op_sel_hi:[1,0,0]
v_add_u32_sdwa v6, v6, v7 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:WORD_0 src1_sel:WORD_1
v_mov_b32_dpp v1, v2 row_shr:1 row_mask:0xf bank_mask:0x3
v_mov_b16_e32 v1.h, v2.l
v_mfma_f32_32x32x1_2b_f32 a[224:255], v0, v1, a[224:255]
v_cmpx_lt_f32_e32 v0, v1
s_mov_b32 exec_hi, -1
s_getpc_b64 s[4:5]
s_add_u32 s4, s4, 0xfffffff0
s_addc_u32 s5, s5, -1
s_setpc_b64 s[4:5]
s_waitcnt vmcnt(2) lgkmcnt(0)
s_wait_alu depctr_va_vcc(0)
s_wait_alu 0xfffd
s_delay_alu instid0(VALU_DEP_2) | instskip(SKIP_1) | instid1(SALU_CYCLE_1)
s_set_gpr_idx_on s40, gpr_idx(SRC0)
s_swappc_b64 s[30:31], s[4:5]
buffer_load_dword v1, s[16:19], 0 offen lds
s_endpgm"""

# Both sides of a divergent branch inside a loop, with the saved mask spilled to a lane. Branches count instructions.
DIVERGENT = """v_mov_b32 v1, 0
v_cmp_lt_f32_e32 vcc, v0, v1
s_and_saveexec_b64 s[4:5], vcc
s_xor_b64 s[4:5], exec, s[4:5]
s_cbranch_execz 1
v_mov_b32 v2, v1
s_andn2_saveexec_b64 s[4:5], s[4:5]
v_writelane_b32 v9, s4, 0
v_writelane_b32 v9, s5, 1
v_add_f32 v2, v0, v0
v_readlane_b32 s6, v9, 0
v_readlane_b32 s7, v9, 1
s_or_b64 exec, exec, s[6:7]
v_add_f32 v1, v1, v2
s_cbranch_scc1 65522
s_endpgm"""


def seeds() -> Iterator[bytes]:
    for program in ODD_FORMS, DIVERGENT:
        yield from ((program + "\n" * padding).encode() for padding in range(7))
