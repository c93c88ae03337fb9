#include "gpu/code/work.h"

#include "base/array.h"
#include "base/text.h"
#include "gpu/code/operands.h"

/* The first that a mnemonic holds decides, so ds_read_b64_tr_b16 has 8 bytes. */
static const struct {
    const char *part;
    uint8_t bytes;
} widths[] = {
    {"dwordx4", 16}, {"_b128", 16}, {"dwordx3", 12}, {"_b96", 12}, {"dwordx2", 8}, {"_b64", 8},
    {"dword", 4},    {"_b32", 4},   {"short", 2},    {"_b16", 2},  {"_u16", 2},    {"_i16", 2},
    {"byte", 1},     {"_b8", 1},    {"_u8", 1},      {"_i8", 1},
};

uint8_t amdgpu_named_width(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        if (amdgpu_mnemonic_has(text, widths[i].part))
            return widths[i].bytes;
    return 0;
}

static struct amdgpu_work lds_work(const char *text)
{
    struct amdgpu_work work = {ACCESS_OTHER, .bytes = amdgpu_named_width(text)};
    if (work.bytes > 0 && amdgpu_starts_with_any(text, "ds_read|ds_load"))
        work.access = ACCESS_LDS_READ;
    if (work.bytes > 0 && amdgpu_starts_with_any(text, "ds_write|ds_store_"))
        work.access = ACCESS_LDS_WRITE;
    work.has_two_addresses = amdgpu_starts_with_any(text, "ds_read2|ds_write2|ds_load_2addr|ds_store_2addr");
    if (work.has_two_addresses)
        work.bytes *= 2;
    return work;
}

static bool is_non_temporal(const char *text)
{
    return strstr(text, " nt ") || text_ends_any_case(text, " nt") || strstr(text, " slc") || strstr(text, "_NT");
}

static struct amdgpu_work memory_work(const char *text)
{
    struct amdgpu_work work = {ACCESS_OTHER, .bytes = amdgpu_named_width(text), .is_streaming = is_non_temporal(text)};
    if (work.bytes > 0 && amdgpu_mnemonic_has(text, "_load")) {
        work.access = ACCESS_LOAD;
        work.is_into_lds = amdgpu_loads_into_lds(text);
    } else if (work.bytes > 0 && amdgpu_mnemonic_has(text, "_store")) {
        work.access = ACCESS_STORE;
    }
    return work;
}

static bool is_floating(const char *text)
{
    return amdgpu_mnemonic_has(text, "_f16") || amdgpu_mnemonic_has(text, "_bf16") ||
           amdgpu_mnemonic_has(text, "_f32") || amdgpu_mnemonic_has(text, "_f64");
}

/* Comparisons, conversions, minima and maxima count as none, as is usual. */
static uint8_t flops_of_one(const char *text)
{
    if (!text_starts(text, "v_") || !is_floating(text))
        return 0;
    bool is_packed = text_starts(text, "v_pk_");
    const char *operation = text + strlen(is_packed ? "v_pk_" : text_starts(text, "v_dual_") ? "v_dual_" : "v_");
    uint8_t flops = 0;
    if (text_starts(operation, "dot2"))
        flops = 4;
    else if (amdgpu_starts_with_any(operation, "fma|mad|mac"))
        flops = 2;
    else if (amdgpu_starts_with_any(operation, "add|sub|mul|exp|log|rcp|rsq|sqrt|sin|cos"))
        flops = 1;
    return is_packed ? 2 * flops : flops;
}

struct amdgpu_work amdgpu_work_of(const char *text)
{
    if (text_starts(text, "ds_"))
        return lds_work(text);
    if (amdgpu_starts_with_any(text, "buffer_|tbuffer_|global_|scratch_|flat_|cluster_|image_"))
        return memory_work(text);
    struct amdgpu_work work = {.flops = flops_of_one(text)};
    work.is_transcendental = amdgpu_starts_with_any(text, "v_exp_|v_log_|v_rcp_|v_rsq_|v_sqrt_|v_sin_|v_cos_");
    const char *second = strstr(text, ":: ");
    if (second)
        work.flops += flops_of_one(second + strlen(":: "));
    return work;
}

unsigned amdgpu_address_operands(const char *text, struct amdgpu_work work)
{
    enum { FIRST = 1, SECOND = 2, ALL = 0xff };
    switch (work.access) {
    case ACCESS_LOAD:
        return work.is_into_lds ? ALL : ALL & ~FIRST;
    case ACCESS_STORE:
        return amdgpu_starts_with_any(text, "buffer_|tbuffer_") ? ALL & ~FIRST : ALL & ~SECOND;
    case ACCESS_LDS_READ:
        return SECOND;
    case ACCESS_LDS_WRITE:
        return FIRST;
    default:
        return amdgpu_mnemonic_has(text, "permute") ? SECOND : 0;
    }
}

bool amdgpu_is_integer_work(const char *text)
{
    return !is_floating(text) && !amdgpu_is_matrix(text) && !amdgpu_starts_with_any(text, "v_accvgpr|s_load|s_buffer");
}
