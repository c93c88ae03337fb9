/* Choosing vector code at run time. Every vector path has a plain twin that gives the same results. */
#ifndef BASE_CPU_H
#define BASE_CPU_H

#include <stdbool.h>

/* A function marked CPU_VECTOR_TARGET may run only where cpu_has_vectors(). */
#if defined(__x86_64__)
#define CPU_AVX2 1
#define CPU_VECTOR_TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))
#elif defined(__aarch64__)
#define CPU_NEON 1
#define CPU_VECTOR_TARGET
#elif defined(__wasm_simd128__)
#define CPU_WASM_SIMD 1
#define CPU_VECTOR_TARGET
#else
#define CPU_VECTOR_TARGET
#endif

/* Both are false when TICKSCOPE_VECTORS is "off". They look each time, so ask once for a whole file. The first is for
 * fast paths that need no vectors. */
bool cpu_allows_fast_paths(void);
bool cpu_has_vectors(void);

#endif
