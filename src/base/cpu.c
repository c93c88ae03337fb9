#include "base/cpu.h"

#include "base/text.h"

#include <stdlib.h>

bool cpu_allows_fast_paths(void)
{
    const char *setting = getenv("TICKSCOPE_VECTORS");
    return !setting || !text_equal(setting, "off");
}

bool cpu_has_vectors(void)
{
    if (!cpu_allows_fast_paths())
        return false;
#if defined(CPU_AVX2)
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
           __builtin_cpu_supports("popcnt");
#elif defined(CPU_NEON) || defined(CPU_WASM_SIMD)
    return true;
#else
    return false;
#endif
}
