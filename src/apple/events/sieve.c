#include "apple/events/sieve.h"

#include "base/cpu.h"

#if defined(CPU_AVX2)
#include <immintrin.h>
#elif defined(CPU_NEON)
#include <arm_neon.h>
#endif

enum { GROUP = 8 };

static inline size_t sift_plainly(const struct kdebug_sieve *sieve, const tks_kdebug_record *records, size_t count,
                                  tks_kdebug_record *kept)
{
    const struct kdebug_sieve own = *sieve; /* the stores below could alias the original */
    size_t passed = 0;
    for (const tks_kdebug_record *record = records; record < records + count; record++) {
        uint8_t wanted = record->tid == own.tid ? own.wanted_of_tid : own.wanted_of_others;
        bool is_in_range = record->timestamp - own.first_tick <= own.last_tick - own.first_tick;
        if (own.table[record->debugid >> 16] & wanted & -(unsigned)is_in_range)
            kept[passed++] = *record;
    }
    return passed;
}

/* Each passing() gives a bit for each of GROUP records that passes, the first record's lowest. */
#if defined(CPU_AVX2)

/* Two fields that follow each other, of two records. */
CPU_VECTOR_TARGET static inline __m256i load_pairs(const uint64_t *low, const uint64_t *high)
{
    return _mm256_loadu2_m128i((const __m128i *)(const void *)high, (const __m128i *)(const void *)low);
}

/* The lower halves of the 64-bit lanes of records 0, 1, 4, 5 and of 2, 3, 6, 7, in the records' order. */
CPU_VECTOR_TARGET static inline __m256i narrow(const __m256i wide[2])
{
    return _mm256_castps_si256(_mm256_shuffle_ps(_mm256_castsi256_ps(wide[0]), _mm256_castsi256_ps(wide[1]), 0x88));
}

CPU_VECTOR_TARGET static inline unsigned passing(const struct kdebug_sieve *sieve, const tks_kdebug_record *records)
{
    __m256i debugids[2], is_tid[2], is_outside[2];
    for (size_t half = 0; half < 2; half++) {
        const tks_kdebug_record *at = records + 2 * half;
        __m256i even = load_pairs(&at[0].tid, &at[4].tid), odd = load_pairs(&at[1].tid, &at[5].tid);
        is_tid[half] = _mm256_cmpeq_epi64(_mm256_unpacklo_epi64(even, odd), _mm256_set1_epi64x((int64_t)sieve->tid));
        debugids[half] = _mm256_unpackhi_epi64(even, odd);
        __m256i times = _mm256_unpacklo_epi64(load_pairs(&at[0].timestamp, &at[4].timestamp),
                                              load_pairs(&at[1].timestamp, &at[5].timestamp));
        /* AVX2 compares only signed numbers, so both sides are moved by 2^63. */
        const uint64_t sign = UINT64_C(1) << 63;
        is_outside[half] =
            _mm256_cmpgt_epi64(_mm256_sub_epi64(times, _mm256_set1_epi64x((int64_t)(sieve->first_tick ^ sign))),
                               _mm256_set1_epi64x((int64_t)((sieve->last_tick - sieve->first_tick) ^ sign)));
    }
    __m256i wanted = _mm256_blendv_epi8(_mm256_set1_epi32(sieve->wanted_of_others),
                                        _mm256_set1_epi32(sieve->wanted_of_tid), narrow(is_tid));
    wanted = _mm256_andnot_si256(narrow(is_outside), wanted);
    if (_mm256_testz_si256(wanted, wanted))
        return 0;
    __m256i entries =
        _mm256_i32gather_epi32((const int *)(const void *)sieve->table, _mm256_srli_epi32(narrow(debugids), 16), 1);
    __m256i passes = _mm256_cmpgt_epi32(_mm256_and_si256(entries, wanted), _mm256_setzero_si256());
    return (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(passes));
}

#elif defined(CPU_NEON)

static inline uint64x2_t load_pair(const uint64_t *first, const uint64_t *second)
{
    return vcombine_u64(vld1_u64(first), vld1_u64(second));
}

/* A byte for each 64-bit lane. */
static inline uint8x8_t narrow(const uint64x2_t wide[4])
{
    uint32x4_t low = vcombine_u32(vmovn_u64(wide[0]), vmovn_u64(wide[1]));
    uint32x4_t high = vcombine_u32(vmovn_u64(wide[2]), vmovn_u64(wide[3]));
    return vmovn_u16(vcombine_u16(vmovn_u32(low), vmovn_u32(high)));
}

static inline unsigned passing(const struct kdebug_sieve *sieve, const tks_kdebug_record *records)
{
    uint64x2_t is_tid[4], is_inside[4];
    for (size_t pair = 0; pair < 4; pair++) {
        const tks_kdebug_record *at = records + 2 * pair;
        is_tid[pair] = vceqq_u64(load_pair(&at[0].tid, &at[1].tid), vdupq_n_u64(sieve->tid));
        uint64x2_t elapsed = vsubq_u64(load_pair(&at[0].timestamp, &at[1].timestamp), vdupq_n_u64(sieve->first_tick));
        is_inside[pair] = vcleq_u64(elapsed, vdupq_n_u64(sieve->last_tick - sieve->first_tick));
    }
    uint8x8_t wanted = vbsl_u8(narrow(is_tid), vdup_n_u8(sieve->wanted_of_tid), vdup_n_u8(sieve->wanted_of_others));
    wanted = vand_u8(wanted, narrow(is_inside));
    if (vmaxv_u8(wanted) == 0)
        return 0;
    uint64_t entries = 0;
    for (size_t i = 0; i < GROUP; i++)
        entries |= (uint64_t)sieve->table[records[i].debugid >> 16] << 8 * i;
    return vaddv_u8(vand_u8(vtst_u8(vcreate_u8(entries), wanted), vcreate_u8(UINT64_C(0x8040201008040201))));
}

#endif

#if defined(CPU_AVX2) || defined(CPU_NEON)
CPU_VECTOR_TARGET static size_t sift_groups(const struct kdebug_sieve *sieve, const tks_kdebug_record *records,
                                            size_t count, tks_kdebug_record *kept)
{
    const struct kdebug_sieve own = *sieve;
    size_t passed = 0;
    for (; count >= GROUP; count -= GROUP, records += GROUP)
        for (unsigned left = passing(&own, records); left; left &= left - 1)
            kept[passed++] = records[__builtin_ctz(left)];
    return passed + sift_plainly(sieve, records, count, kept + passed);
}
#else
#define sift_groups sift_plainly
#endif

size_t kdebug_sift(const struct kdebug_sieve *sieve, const tks_kdebug_record *records, size_t count,
                   tks_kdebug_record *kept)
{
    if (sieve->first_tick > sieve->last_tick)
        return 0;
    return (sieve->uses_vectors ? sift_groups : sift_plainly)(sieve, records, count, kept);
}
