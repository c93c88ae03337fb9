/* Which instructions feed which, by the registers that their texts name. It follows the order of the code, not the path
 * that a wave took, and that is the same within the straight stretches that its users look at. */
#ifndef GPU_ANALYSIS_FINDINGS_DATAFLOW_H
#define GPU_ANALYSIS_FINDINGS_DATAFLOW_H

#include "gpu/analysis/explanation.h"

enum { GPU_MAX_OPERANDS = 8 };

/* A run of registers, numbered by amdgpu_register_slot(). */
struct gpu_operand {
    uint16_t first, last;
    bool is_read, is_written, is_address;
    uint32_t producer; /* if it is read: the last row before that writes any of it, or GPU_NONE */
};

struct gpu_flow {
    struct gpu_operand operands[GPU_MAX_OPERANDS];
    size_t operand_count;
};

/* One for each row, to be freed. NULL when memory runs out. */
struct gpu_flow *gpu_trace_flow(const struct gpu_explanation *explanation);

/* The nearest of a row's producers, or GPU_NONE. */
uint32_t gpu_nearest_producer(const struct gpu_flow *flow);

/* Sets `computes_address` for each row of this loop whose result goes only into addresses. Clears none. */
void gpu_find_address_work(const struct gpu_explanation *explanation, const struct gpu_flow *flows, uint32_t index,
                           bool *computes_address);

#endif
