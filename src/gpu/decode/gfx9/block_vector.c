/* The vector twins of the loops in block.c. */
#include "gpu/decode/gfx9/block.h"

#include "base/vector.h"

#ifdef HAS_VECTORS

enum { GROUP_HALFWORDS = GFX9_GROUP_BYTES / 2, ALL_LANES = (1 << VECTOR_LANES) - 1 };

/* A bit for each halfword of a group. */
typedef uint64_t halfword_set;

static const halfword_set EVEN = UINT64_C(0x5555555555555555);

/* Shifted left by a token's type, the top bit says whether it is longer than a halfword. */
#define TYPE_BIT(type) (0x80000000u >> GFX9_##type)
static const uint32_t LONG_TYPES = TYPE_BIT(TIME) | TYPE_BIT(REG) | TYPE_BIT(WAVE_START) | TYPE_BIT(REG_CS) |
                                   TYPE_BIT(INST_PC) | TYPE_BIT(SHADERDATA) | TYPE_BIT(PERF) | TYPE_BIT(REG_CS_PRIV);

/* The second half of an ISSUE token can look like a first. In a run of lookalikes the first is real, and so is every
 * other one. Adding a run's lowest bit clears that run. */
static halfword_set real_issues(halfword_set issues)
{
    halfword_set run_starts = issues & ~(issues << 1);
    halfword_set runs_from_odd = issues & (issues + (run_starts & EVEN));
    return issues & (EVEN ^ runs_from_odd);
}

/* Finds where tokens start, given the halfwords that would be an ISSUE or a rare token if one started there. Rare are
 * those that are longer or set the clock. */
static ALWAYS_INLINE halfword_set find_starts(struct gfx9_split *split, const uint8_t *bytes, size_t group,
                                              halfword_set issues, halfword_set rare)
{
    halfword_set found = 0;
    do {
        halfword_set ahead = ~UINT64_C(0) << (split->next - group) / 2;
        halfword_set real = real_issues(issues & ahead), starts = ahead & ~(real << 1);
        if (LIKELY(!(starts & rare))) {
            split->next = group + GFX9_GROUP_BYTES + 2 * (real >> (GROUP_HALFWORDS - 1));
            return found | starts;
        }
        unsigned first_rare = (unsigned)__builtin_ctzll(starts & rare);
        uint16_t word = load16(bytes + group + 2 * first_rare);
        found |= starts & ((UINT64_C(2) << first_rare) - 1);
        split->next = group + 2 * first_rare + gfx9_token_bytes(word);
        split->sets_clock = gfx9_sets_clock(word);
    } while (split->next < group + GFX9_GROUP_BYTES && !split->sets_clock);
    return found;
}

static CPU_VECTOR_TARGET void split_group(struct gfx9_split *split, const uint8_t *bytes, size_t group,
                                          gfx9_mark *tokens)
{
    halfword_set issues = 0, rare = 0, pauses = 0;
    for (unsigned i = 0; i < GROUP_HALFWORDS; i += VECTOR_LANES) {
        vector32 words = vector_load16(bytes + group + 2 * i), types = words & 15, misc = words & GFX9_MISC_BITS;
        vector32 resets = (vector32)(misc == GFX9_TIME_RESET << GFX9_MISC_KIND_LOW);
        issues |= (halfword_set)vector_signs((vector32)(types == GFX9_ISSUE)) << i;
        rare |= (halfword_set)vector_signs(vector_of(LONG_TYPES) << types | resets) << i;
        pauses |= (halfword_set)vector_signs((vector32)(misc == 0)) << i;
    }
    halfword_set starts = find_starts(split, bytes, group, issues, rare), others = starts & ~issues & ~pauses;
    issues &= starts;

    size_t token_count = split->token_count, issue_count = split->issues.count;
    vector32 ticks = vector_of(split->ticks);
    vector32 places = (vector_indexes() + (uint32_t)group / 2) << GFX9_MARK_HALFWORD_LOW;
    for (unsigned i = 0; i < GROUP_HALFWORDS; i += VECTOR_LANES) {
        vector32 words = vector_load16(bytes + group + 2 * i), second_halves = vector_load16(bytes + group + 2 * i + 2);
        vector32 is_start = (vector32)((vector_of((uint32_t)(starts >> i)) & 1 << vector_indexes()) != 0);
        vector32 delta_bits = ((vector32)((words & 15) == GFX9_MISC) & 0xff0) | 0x10;
        vector32 sums = vector_running_sum((words & delta_bits & is_start) << (GFX9_MARK_TICKS_LOW - 4));
        vector32 marks = ticks + sums + places;
        ticks += vector_last(sums);
        places += VECTOR_LANES << GFX9_MARK_HALFWORD_LOW;

        unsigned chosen = others >> i & ALL_LANES;
        vector_store(tokens + token_count, vector_pack(marks, chosen));
        token_count += (size_t)__builtin_popcount(chosen);
        chosen = issues >> i & ALL_LANES;
        vector_store(split->issues.marks + issue_count, vector_pack(marks, chosen));
        vector_store(split->issues.words + issue_count, vector_pack(words | second_halves << 16, chosen));
        issue_count += (size_t)__builtin_popcount(chosen);
    }
    split->ticks = ticks[0];
    split->token_count = token_count;
    split->issues.count = issue_count;
}

/* Fills up the last vector with tokens that have no status. */
VECTOR_INLINE void pad(struct gfx9_issues *issues)
{
    vector_store(issues->words + issues->count, vector_of(0));
    vector_store(issues->marks + issues->count, vector_of(0));
}

static CPU_VECTOR_TARGET uint32_t select_simd(struct gfx9_issues *all, unsigned simd, struct gfx9_issues *selected)
{
    const uint32_t type_and_simd = 15 | 3 << GFX9_ISSUE_SIMD_LOW;
    vector32 any = {0};
    size_t count = 0;
    pad(all);
    for (size_t i = 0, end = all->count; i < end; i += VECTOR_LANES) {
        vector32 words = vector_load(all->words + i), marks = vector_load(all->marks + i);
        vector32 is_selected = (vector32)((words & type_and_simd) == (GFX9_ISSUE | simd << GFX9_ISSUE_SIMD_LOW));
        unsigned chosen = vector_signs(is_selected);
        vector32 packed_words = vector_pack(words, chosen), packed_marks = vector_pack(marks, chosen);
        vector_store(selected->words + count, packed_words);
        vector_store(selected->marks + count, packed_marks);
        any |= words & is_selected;
        count += (size_t)__builtin_popcount(chosen);
    }
    selected->count = count;
    pad(selected);
    for (unsigned lane = 1; lane < VECTOR_LANES; lane++)
        any[0] |= any[lane];
    return any[0];
}

static CPU_VECTOR_TARGET size_t list_statuses(const struct gfx9_issues *of_simd, unsigned slot, gfx9_mark *statuses)
{
    size_t count = 0;
    for (size_t i = 0, end = of_simd->count; i < end; i += VECTOR_LANES) {
        vector32 status = vector_load(of_simd->words + i) >> (GFX9_ISSUE_STATUS_LOW + 2 * slot) & 3;
        unsigned chosen = vector_signs(-status);
        vector_store(statuses + count, vector_pack(vector_load(of_simd->marks + i) | status, chosen));
        count += (size_t)__builtin_popcount(chosen);
    }
    return count;
}

const struct gfx9_loops *gfx9_vector_loops(void)
{
    static const struct gfx9_loops loops = {split_group, select_simd, list_statuses};
    vector_prepare();
    return cpu_has_vectors() ? &loops : NULL;
}

#else

const struct gfx9_loops *gfx9_vector_loops(void)
{
    return NULL;
}

#endif
