/* Says what holds a layer back. The thresholds are rules of thumb; docs/npu-tracing.md lists them. */
#ifndef NPU_ANALYSIS_VERDICT_H
#define NPU_ANALYSIS_VERDICT_H

#include "npu/analysis/measure.h"

enum { AIE_VERDICTS = TKS_AIE_OUTPUT_BOUND + 1, AIE_REASON_BYTES = 192 };

/* A wait is large from this share of a layer's time on. */
#define AIE_LARGE_WAIT 0.3

enum aie_cause {
    AIE_CAUSE_NONE,
    AIE_CAUSE_COMPUTE,
    AIE_CAUSE_READ_PORT,
    AIE_CAUSE_WRITE_PORT,
    AIE_CAUSE_DDR_READS,
    AIE_CAUSE_DDR_WRITES,
    AIE_CAUSE_NO_ROOM,
    AIE_CAUSE_NO_DATA,
    AIE_CAUSE_CORE_MEMORY,
    AIE_CAUSE_CORE_INPUT,
    AIE_CAUSE_CORE_OUTPUT,
    /* These give no verdict: */
    AIE_CAUSE_CORE_LOCK,
    AIE_CAUSE_CORE_STREAM,
    AIE_CAUSE_CORE_CASCADE,
    AIE_CAUSE_COUNT,
};

struct aie_judgement {
    tks_aie_verdict verdict;
    enum aie_cause cause;
    double share; /* of the layer's time in which the cause holds */
};

/* `reason` gets a sentence without a full stop. */
struct aie_judgement aie_judge(const struct aie_measure *measure, const struct aie_captured *captured,
                               char reason[AIE_REASON_BYTES]);

#endif
