/* Vectors of 32-bit lanes, so that one source serves AVX2, NEON and WebAssembly. C's operators work on them lane by
 * lane; a comparison gives all ones or zero. Only functions marked CPU_VECTOR_TARGET may use them. */
#ifndef BASE_VECTOR_H
#define BASE_VECTOR_H

#include "base/bytes.h"
#include "base/cpu.h"

#if defined(CPU_AVX2) || defined(CPU_NEON) || defined(CPU_WASM_SIMD)
#define HAS_VECTORS 1

#ifdef CPU_AVX2
#include <immintrin.h>
enum { VECTOR_LANES = 8, VECTOR_PACKING_BYTES = 8 };
#elif defined(CPU_NEON)
#include <arm_neon.h>
enum { VECTOR_LANES = 4, VECTOR_PACKING_BYTES = 16 };
#else
#include <wasm_simd128.h>
enum { VECTOR_LANES = 4, VECTOR_PACKING_BYTES = 16 };
#endif

typedef uint32_t vector32 __attribute__((vector_size(VECTOR_LANES * 4)));

#define VECTOR_INLINE static ALWAYS_INLINE CPU_VECTOR_TARGET

/* Call it before vector_pack(). Safe on any thread. */
void vector_prepare(void);
extern uint8_t vector_packings[1 << VECTOR_LANES][VECTOR_PACKING_BYTES];

VECTOR_INLINE vector32 vector_load(const uint32_t *at)
{
    vector32 lanes;
    memcpy(&lanes, at, sizeof lanes);
    return lanes;
}

VECTOR_INLINE void vector_store(uint32_t *at, vector32 lanes)
{
    memcpy(at, &lanes, sizeof lanes);
}

VECTOR_INLINE vector32 vector_of(uint32_t value)
{
    return (vector32){0} + value;
}

/* 0, 1, 2 and so on. */
VECTOR_INLINE vector32 vector_indexes(void)
{
    return vector_load((const uint32_t[]){0, 1, 2, 3, 4, 5, 6, 7});
}

/* A 16-bit number in each lane. */
VECTOR_INLINE vector32 vector_load16(const uint8_t *at)
{
#ifdef CPU_AVX2
    return (vector32)_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)at));
#elif defined(CPU_NEON)
    return vmovl_u16(vreinterpret_u16_u8(vld1_u8(at)));
#else
    return (vector32)wasm_u32x4_load16x4(at);
#endif
}

/* The highest bit of each lane, the first lane's lowest. */
VECTOR_INLINE unsigned vector_signs(vector32 lanes)
{
#ifdef CPU_AVX2
    return (unsigned)_mm256_movemask_ps((__m256)lanes);
#elif defined(CPU_NEON)
    return vaddvq_u32(lanes >> 31 << vector_indexes());
#else
    return wasm_i32x4_bitmask((v128_t)lanes);
#endif
}

/* Moves the lanes that have a bit in `chosen` to the front. The others hold anything. */
VECTOR_INLINE vector32 vector_pack(vector32 lanes, unsigned chosen)
{
#ifdef CPU_AVX2
    __m256i order = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)vector_packings[chosen]));
    return (vector32)_mm256_permutevar8x32_epi32((__m256i)lanes, order);
#elif defined(CPU_NEON)
    return vreinterpretq_u32_u8(vqtbl1q_u8(vreinterpretq_u8_u32(lanes), vld1q_u8(vector_packings[chosen])));
#else
    return (vector32)wasm_i8x16_swizzle((v128_t)lanes, wasm_v128_load(vector_packings[chosen]));
#endif
}

/* Each lane plus all before it. */
VECTOR_INLINE vector32 vector_running_sum(vector32 lanes)
{
#ifdef CPU_AVX2
    lanes += (vector32)_mm256_slli_epi64((__m256i)lanes, 32);
    lanes += (vector32)_mm256_slli_si256(_mm256_shuffle_epi32((__m256i)lanes, 0x55), 8);
    __m256i half_sums = _mm256_shuffle_epi32((__m256i)lanes, 0xff);
    return lanes + (vector32)_mm256_permute2x128_si256(half_sums, half_sums, 0x08);
#elif defined(CPU_NEON)
    lanes += vextq_u32(vector_of(0), lanes, 3);
    return lanes + vextq_u32(vector_of(0), lanes, 2);
#else
    lanes += __builtin_shufflevector(vector_of(0), lanes, 3, 4, 5, 6);
    return lanes + __builtin_shufflevector(vector_of(0), lanes, 2, 3, 4, 5);
#endif
}

/* The last lane in all. */
VECTOR_INLINE vector32 vector_last(vector32 lanes)
{
#ifdef CPU_AVX2
    return (vector32)_mm256_permutevar8x32_epi32((__m256i)lanes, _mm256_set1_epi32(7));
#else
    return vector_of(lanes[3]);
#endif
}

#endif
#endif
