/* Where an instruction runs and for how long, by the figures that the analyses use. */
#include "base/text.h"
#include "gpu/code/classify.h"
#include "gpu/code/help/help.h"
#include "gpu/code/matrix.h"
#include "gpu/code/operands.h"
#include "gpu/code/rates.h"

static const char NOT_KNOWN[] = "not known";

static const char *vector_pipe(enum amdgpu_isa isa, const char *text)
{
    if (amdgpu_is_matrix(text))
        return amdgpu_starts_with_any(text, "v_mfma|v_smfma") ? "matrix (MFMA)" : "matrix (WMMA)";
    bool has_own_unit = isa > AMDGPU_GFX9 && !amdgpu_mnemonic_has(text, "_f64");
    if (amdgpu_work_of(text).is_transcendental)
        return has_own_unit ? "transcendental unit, beside the vector ALU" : "vector ALU (VALU), as a transcendental";
    return "vector ALU (VALU)";
}

const char *amdgpu_pipe_of(enum amdgpu_isa isa, const char *text)
{
    switch (amdgpu_classify(text).class) {
    case AMDGPU_VALU:
    case AMDGPU_MOV64:
    case AMDGPU_MFMA_SCALE:
        return vector_pipe(isa, text);
    case AMDGPU_SALU:
        return text_starts(text, "s_code_end") ? "none" : "scalar ALU (SALU)";
    case AMDGPU_SMEM:
    case AMDGPU_MEMTIME:
        return "scalar memory (SMEM)";
    case AMDGPU_VMEM:
    case AMDGPU_BVH:
        return "vector memory (VMEM)";
    case AMDGPU_FLAT:
        return "vector memory and LDS (FLAT)";
    case AMDGPU_LDS:
    case AMDGPU_LDS_BVH:
        return "LDS";
    case AMDGPU_BRANCH:
        return "branch";
    default:
        if (amdgpu_starts_with_any(text, "exp |export"))
            return "export";
        return text_starts(text, "s_") ? "none: it only steers the wave" : NOT_KNOWN;
    }
}

static bool is_wait(const char *text)
{
    return amdgpu_starts_with_any(text, "s_wait|s_barrier|s_sleep|s_nop|s_delay") &&
           !text_starts(text, "s_barrier_signal");
}

static void write_matrix_cycles(struct out *out, struct amdgpu_target target, const char *text)
{
    unsigned cycles = amdgpu_matrix_cycles(target.isa, target.chip, text);
    if (cycles)
        out_format(out, "%u on the matrix pipe", cycles);
    else
        out_text(out, NOT_KNOWN);
}

/* False if there is no figure. */
static bool write_least_cycles(struct out *out, struct amdgpu_target target, const char *text)
{
    struct amdgpu_work work = amdgpu_work_of(text);
    unsigned lanes = target.lanes ? target.lanes : 32;
    if (text_starts(text, "v_") && target.isa == AMDGPU_GFX9)
        out_format(out, "at least %g to issue", amdgpu_vector_cycles(target.isa, work, lanes));
    else if (text_starts(text, "v_"))
        /* Some instructions issue all 64 lanes at once. */
        out_format(out, "at least %g to issue%s", amdgpu_vector_cycles(target.isa, work, 32),
                   lanes == 64 ? ", and usually twice that for this wave of 64" : "");
    else if (work.access == ACCESS_LDS_READ || work.access == ACCESS_LDS_WRITE)
        out_format(out, "at least %g of the LDS for %u lanes, without bank conflicts",
                   amdgpu_lds_cycles(target.chip, work, lanes), lanes);
    else if (work.access == ACCESS_LOAD || work.access == ACCESS_STORE)
        out_format(out, "about %g of the first cache for %u lanes with addresses of their own; a miss adds latency",
                   amdgpu_cache_cycles(target.isa, work, lanes), lanes);
    else
        return false;
    return true;
}

static bool is_faster_on_gfx950(struct amdgpu_work work)
{
    return amdgpu_lds_cycles(amdgpu_chip_by_name("gfx950"), work, 64) < amdgpu_lds_cycles(NULL, work, 64);
}

void amdgpu_write_cycles(struct out *out, struct amdgpu_target target, const char *text)
{
    bool has_figures = target.isa != AMDGPU_ISA_UNKNOWN && !amdgpu_mnemonic_has(text, "_unknown");
    if (target.isa == AMDGPU_GFX9 && !target.chip && is_faster_on_gfx950(amdgpu_work_of(text)))
        has_figures = false;
    if (is_wait(text))
        out_text(out, "as long as it waits");
    else if (has_figures && amdgpu_is_matrix(text))
        write_matrix_cycles(out, target, text);
    else if (!has_figures || !write_least_cycles(out, target, text))
        out_text(out, NOT_KNOWN);
}

const char *amdgpu_recorded_time(enum amdgpu_isa isa, const char *text)
{
    if (is_wait(text))
        return NULL;
    if (isa == AMDGPU_ISA_UNKNOWN)
        return "issue or execution";
    return isa == AMDGPU_GFX9 ? "issue" : "execution";
}
