#include "gpu/export/event_tables.h"

#include <stddef.h>
#include <string.h>

/* Categories go by the text that they print as. */
static int compare_events(tks_gpu_event_kind kind, const void *left, const void *right)
{
    for (const struct event_column *column = event_tables[kind].columns; column->name; column++) {
        uint64_t a = event_value(column, left), b = event_value(column, right);
        if (a == b)
            continue;
        if (column->type == EVENT_CATEGORY)
            return strcmp(tks_gpu_category_name((unsigned)a), tks_gpu_category_name((unsigned)b));
        return column->type == EVENT_TIME ? COMPARE((int64_t)a, (int64_t)b) : COMPARE(a, b);
    }
    return 0;
}

/* qsort passes no context, so each kind needs a comparison of its own. */

static int compare_occupancy(const void *a, const void *b)
{
    return compare_events(TKS_GPU_OCCUPANCY, a, b);
}

static int compare_counters(const void *a, const void *b)
{
    return compare_events(TKS_GPU_COUNTERS, a, b);
}

static int compare_shader_data(const void *a, const void *b)
{
    return compare_events(TKS_GPU_SHADER_DATA, a, b);
}

static int compare_realtime(const void *a, const void *b)
{
    return compare_events(TKS_GPU_REALTIME, a, b);
}

static int compare_other_simd(const void *a, const void *b)
{
    return compare_events(TKS_GPU_OTHER_SIMD, a, b);
}

/* event_value() reads fields of 1, 2 and 8 bytes. */
#define FIELD(type, member) offsetof(type, member), sizeof(((type *)NULL)->member)

const struct event_table event_tables[ATT_EVENT_KINDS] = {
    [TKS_GPU_OCCUPANCY] = {"occupancy",
                           compare_occupancy,
                           {{"time", EVENT_TIME, FIELD(tks_gpu_occupancy, time)},
                            {"cu", EVENT_NUMBER, FIELD(tks_gpu_occupancy, cu)},
                            {"simd", EVENT_NUMBER, FIELD(tks_gpu_occupancy, simd)},
                            {"slot", EVENT_NUMBER, FIELD(tks_gpu_occupancy, slot)},
                            {"start", EVENT_NUMBER, FIELD(tks_gpu_occupancy, start)},
                            {"code_object", EVENT_NUMBER, FIELD(tks_gpu_occupancy, code_object)},
                            {"vaddr", EVENT_NUMBER, FIELD(tks_gpu_occupancy, address)}}},
    [TKS_GPU_COUNTERS] = {"perf",
                          compare_counters,
                          {{"time", EVENT_TIME, FIELD(tks_gpu_counters, time)},
                           {"cu", EVENT_NUMBER, FIELD(tks_gpu_counters, cu)},
                           {"bank", EVENT_NUMBER, FIELD(tks_gpu_counters, bank)},
                           {"c0", EVENT_NUMBER, FIELD(tks_gpu_counters, counts[0])},
                           {"c1", EVENT_NUMBER, FIELD(tks_gpu_counters, counts[1])},
                           {"c2", EVENT_NUMBER, FIELD(tks_gpu_counters, counts[2])},
                           {"c3", EVENT_NUMBER, FIELD(tks_gpu_counters, counts[3])}}},
    [TKS_GPU_SHADER_DATA] = {"shaderdata",
                             compare_shader_data,
                             {{"time", EVENT_TIME, FIELD(tks_gpu_shader_data, time)},
                              {"cu", EVENT_NUMBER, FIELD(tks_gpu_shader_data, cu)},
                              {"simd", EVENT_NUMBER, FIELD(tks_gpu_shader_data, simd)},
                              {"slot", EVENT_NUMBER, FIELD(tks_gpu_shader_data, slot)},
                              {"value", EVENT_NUMBER, FIELD(tks_gpu_shader_data, value)},
                              {"flags", EVENT_NUMBER, FIELD(tks_gpu_shader_data, flags)}}},
    [TKS_GPU_REALTIME] = {"realtime",
                          compare_realtime,
                          {{"time", EVENT_TIME, FIELD(tks_gpu_realtime, time)},
                           {"realtime", EVENT_NUMBER, FIELD(tks_gpu_realtime, ticks)}}},
    [TKS_GPU_OTHER_SIMD] = {"other_simd",
                            compare_other_simd,
                            {{"time", EVENT_TIME, FIELD(tks_gpu_other_simd, time)},
                             {"cycles", EVENT_NUMBER, FIELD(tks_gpu_other_simd, cycles)},
                             {"cu", EVENT_NUMBER, FIELD(tks_gpu_other_simd, cu)},
                             {"category", EVENT_CATEGORY, FIELD(tks_gpu_other_simd, category)}}},
};
