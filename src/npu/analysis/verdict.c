/* Says what holds a layer back. The thresholds are rules of thumb; docs/npu-tracing.md lists them. */
#include "npu/analysis/measure.h"

#include <math.h>
#include <stdio.h>

static const double COMPUTING = 0.6, SATURATED = 0.8, WAITING = 0.3, CLEAR_LEAD = 1.25;

struct evidence {
    double share;
    const char *what;
};

static void weigh(struct evidence *strongest, double share, const char *what)
{
    if (!isnan(share) && (!strongest->what || share > strongest->share))
        *strongest = (struct evidence){share, what};
}

static tks_aie_verdict conclude(tks_aie_verdict verdict, struct evidence evidence, const char *more, char *reason,
                                size_t capacity)
{
    snprintf(reason, capacity, "%s %.0f%% of the time%s", evidence.what, 100 * evidence.share, more);
    return verdict;
}

tks_aie_verdict aie_judge(const struct aie_measure *measure, char *reason, size_t capacity)
{
    struct evidence ddr = {0}, on_chip = {0}, port = {0}, core = {0};
    weigh(&core, measure->core.compute, "the core computes");
    for (size_t channel = 0; channel < AIE_CHANNELS; channel++) {
        const tks_aie_traffic *read = &measure->traffic[AIE_READ][channel],
                              *write = &measure->traffic[AIE_WRITE][channel];
        weigh(&port, read->busiest, "a read port moves data");
        weigh(&port, write->busiest, "a write port moves data");
        /* A channel that moves nothing in a layer is waiting for a later one. A stalled port has data that its
         * receiver does not take. */
        if (read->bytes > 0) {
            weigh(&ddr, read->starvation, "reads wait for DDR");
            weigh(&on_chip, read->backpressure, "reads wait for room in the array");
            weigh(&on_chip, read->stalled, "reads wait for room in the array");
        }
        if (write->bytes > 0) {
            weigh(&ddr, write->backpressure, "writes wait for DDR");
            weigh(&ddr, write->stalled, "writes wait for DDR");
            weigh(&on_chip, write->starvation, "writes wait for data from the array");
        }
    }
    if (core.share >= COMPUTING)
        return conclude(TKS_AIE_COMPUTE_BOUND, core, "", reason, capacity);
    if (port.share >= SATURATED)
        return conclude(TKS_AIE_DDR_BOUND, port, "", reason, capacity);
    weigh(&on_chip, measure->core.memory_stall, "the core waits for its memory");
    if (ddr.share >= WAITING && ddr.share >= CLEAR_LEAD * on_chip.share)
        return conclude(TKS_AIE_DDR_BOUND, ddr, "", reason, capacity);
    if (on_chip.share >= WAITING && on_chip.share >= CLEAR_LEAD * ddr.share)
        return conclude(TKS_AIE_ON_CHIP_BOUND, on_chip, core.what ? "" : "; busy cores look the same", reason,
                        capacity);
    snprintf(reason, capacity, "%s",
             isnan(measure->seconds)                            ? "its probes did not all fire"
             : ddr.share >= WAITING || on_chip.share >= WAITING ? "it waits about equally for DDR and the array"
             : ddr.what || on_chip.what                         ? "no wait that was counted is large"
             : port.what                                        ? "no port is saturated, and no stalls were counted"
                                                                : "no counter of a known kind has a value");
    return TKS_AIE_NO_VERDICT;
}
