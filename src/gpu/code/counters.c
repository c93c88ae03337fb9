#include "gpu/code/counters.h"

#include "base/array.h"
#include "base/text.h"
#include "gpu/code/classify.h"
#include "gpu/code/operands.h"

enum sequence { UNORDERED, VECTOR, SAMPLE, BVH, LDS, MESSAGE, EXPORT, LDS_DIRECT, ASYNC, SEQUENCE_COUNT };

static const char *const names[AMDGPU_COUNTER_COUNT] = {"vmcnt",    "vscnt",     "lgkmcnt", "expcnt", "loadcnt",
                                                        "storecnt", "samplecnt", "bvhcnt",  "dscnt",  "kmcnt",
                                                        "asynccnt", "tensorcnt", "xcnt"};

const char *amdgpu_counter_name(enum amdgpu_counter counter)
{
    return names[counter];
}

#define BIT(counter) (1u << AMDGPU_##counter)

static struct amdgpu_counter_use raising(unsigned counters, enum sequence sequence)
{
    return (struct amdgpu_counter_use){.raises = (uint16_t)counters, .sequence = (uint8_t)sequence};
}

static struct amdgpu_counter_use vector_memory_use(enum amdgpu_isa isa, const char *text)
{
    bool split = isa >= AMDGPU_GFX12;
    unsigned translation = isa == AMDGPU_GFX1250 ? BIT(XCNT) : 0;
    bool stores = amdgpu_mnemonic_has(text, "store") || text_starts(text, "global_wb") ||
                  (amdgpu_mnemonic_has(text, "atomic") && !amdgpu_atomic_returns(text));
    unsigned counter = isa == AMDGPU_GFX9 ? BIT(VMCNT)
                       : split            ? (stores ? BIT(STORECNT) : BIT(LOADCNT))
                                          : (stores ? BIT(VSCNT) : BIT(VMCNT));
    if (amdgpu_mnemonic_has(text, "prefetch") || text_starts(text, "buffer_gl") || text_starts(text, "buffer_nop"))
        return raising(translation, UNORDERED);
    if (amdgpu_mnemonic_has(text, "_async"))
        return raising(BIT(ASYNCCNT) | translation, ASYNC);
    if (text_starts(text, "flat_"))
        return raising(counter | (split ? BIT(DSCNT) : BIT(LGKMCNT)) | translation, UNORDERED);
    if (text_starts(text, "image_bvh"))
        return raising(split ? BIT(BVHCNT) : counter, BVH);
    if (isa != AMDGPU_GFX9 && amdgpu_starts_with_any(text, "image_sample|image_gather|image_msaa_load|image_get_lod"))
        return raising(split ? BIT(SAMPLECNT) : counter, SAMPLE);
    return raising(counter | translation, VECTOR);
}

static void add_wait(struct amdgpu_counter_use *use, size_t counter, uint64_t count)
{
    use->waits |= (uint16_t)(1u << counter);
    use->counts[counter] = (uint8_t)MIN(count, UINT8_MAX);
}

static struct amdgpu_counter_use wait_use(enum amdgpu_isa isa, const char *text)
{
    struct amdgpu_counter_use use = {.counts_may_be_higher = amdgpu_is_register_wait(text)};
    const char *last_operand = strrchr(text, ' ');
    uint64_t count = 0;
    bool has_count = last_operand && text_to_u64(last_operand + 1, &count);
    bool waits_for_all =
        text_starts(text, "s_wait_idle") || (text_starts(text, "s_waitcnt ") && has_count && count == 0);
    bool is_pair = amdgpu_mnemonic_has(text, "cnt_dscnt");
    for (size_t counter = 0; counter < AMDGPU_COUNTER_COUNT; counter++) {
        const char *name = strstr(text, names[counter]), *after = name ? name + strlen(names[counter]) : "";
        if (waits_for_all)
            add_wait(&use, counter, 0);
        else if (name && *after == '(' && name[-1] == ' ')
            add_wait(&use, counter, strtoull(after + 1, NULL, 0));
        else if (name && name[-1] == '_' && has_count)
            add_wait(&use, counter, !is_pair ? count : (counter == AMDGPU_DSCNT ? count : count >> 8) & 63);
    }
    /* RDNA4 keeps the old instruction, which then waits for everything. */
    if (isa >= AMDGPU_GFX12 && text_starts(text, "s_waitcnt "))
        use = (struct amdgpu_counter_use){.waits = (1u << AMDGPU_COUNTER_COUNT) - 1};
    return use;
}

struct amdgpu_counter_use amdgpu_counter_use(enum amdgpu_isa isa, const char *text)
{
    bool split = isa >= AMDGPU_GFX12;
    unsigned scalar = split ? BIT(KMCNT) : BIT(LGKMCNT);
    if (text_starts(text, "s_wait"))
        return wait_use(isa, text);
    if (amdgpu_starts_with_any(text, "s_load|s_store|s_buffer_load|s_buffer_store|s_buffer_atomic|s_atomic|s_scratch|"
                                     "s_dcache|s_memtime|s_memrealtime|smem_unknown"))
        return raising(scalar | (isa == AMDGPU_GFX1250 ? BIT(XCNT) : 0), UNORDERED);
    if (amdgpu_starts_with_any(text, "s_sendmsg|s_barrier_signal_isfirst|s_get_barrier_state"))
        return raising(scalar, MESSAGE);
    if (amdgpu_starts_with_any(text, "lds_|ds_param_load|ds_direct_load"))
        return raising(BIT(EXPCNT), LDS_DIRECT);
    if (text_starts(text, "ds_"))
        return amdgpu_mnemonic_has(text, "_async") ? raising(BIT(ASYNCCNT), ASYNC)
                                                   : raising(split ? BIT(DSCNT) : BIT(LGKMCNT), LDS);
    if (amdgpu_starts_with_any(text, "exp |export"))
        return raising(BIT(EXPCNT), EXPORT);
    if (text_starts(text, "tensor_"))
        return raising(BIT(TENSORCNT), ASYNC);
    if (amdgpu_starts_with_any(text, "global_|buffer_|tbuffer_|scratch_|flat_|image_|cluster_"))
        return vector_memory_use(isa, text);
    return (struct amdgpu_counter_use){0};
}

/* With at most `count` left, each sequence has at most that many left, and its oldest have returned. */
static void wait_on(struct amdgpu_outstanding *outstanding, enum amdgpu_counter counter,
                    const struct amdgpu_counter_use *use, void (*link)(void *user, const struct amdgpu_wait_link *link),
                    void *user)
{
    unsigned count = use->counts[counter];
    struct amdgpu_operation *operations = outstanding->operations[counter];
    size_t total = outstanding->counts[counter], kept = 0, left_in[SEQUENCE_COUNT] = {0};
    for (size_t i = 0; i < total; i++)
        left_in[operations[i].sequence]++;
    for (size_t i = 0; i < total; i++) {
        struct amdgpu_operation operation = operations[i];
        bool certain = count == 0 || (operation.sequence != UNORDERED && left_in[operation.sequence]-- > count);
        certain &= !use->counts_may_be_higher;
        bool suspected = total - i > count;
        if (link && (certain || (suspected && !operation.suspected)))
            link(user, &(struct amdgpu_wait_link){counter, count, operation, certain});
        operation.suspected |= suspected;
        if (!certain)
            operations[kept++] = operation;
    }
    outstanding->counts[counter] = (uint16_t)kept;
}

void amdgpu_outstanding_step(struct amdgpu_outstanding *outstanding, const struct amdgpu_counter_use *use,
                             uint64_t record, uint32_t instruction,
                             void (*link)(void *user, const struct amdgpu_wait_link *link), void *user)
{
    for (unsigned left = use->waits; left; left &= left - 1)
        wait_on(outstanding, (enum amdgpu_counter)__builtin_ctz(left), use, link, user);
    for (unsigned left = use->raises; left; left &= left - 1) {
        int counter = __builtin_ctz(left);
        size_t count = outstanding->counts[counter];
        if (count == AMDGPU_MAX_OUTSTANDING)
            array_drop_front(outstanding->operations[counter], &count, AMDGPU_MAX_OUTSTANDING / 4,
                             sizeof(struct amdgpu_operation));
        outstanding->operations[counter][count] = (struct amdgpu_operation){record, instruction, use->sequence, false};
        outstanding->counts[counter] = (uint16_t)(count + 1);
    }
}
