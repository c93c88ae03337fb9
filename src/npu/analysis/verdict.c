#include "npu/analysis/verdict.h"

#include <math.h>
#include <stdio.h>

static const double COMPUTING = 0.6, SATURATED = 0.8, CLEAR_LEAD = 1.25;

static const struct {
    tks_aie_verdict verdict;
    const char *what;
} causes[AIE_CAUSE_COUNT] = {
    [AIE_CAUSE_COMPUTE] = {TKS_AIE_COMPUTE_BOUND, "the core computes"},
    [AIE_CAUSE_READ_PORT] = {TKS_AIE_DDR_BOUND, "a read port moves data"},
    [AIE_CAUSE_WRITE_PORT] = {TKS_AIE_DDR_BOUND, "a write port moves data"},
    [AIE_CAUSE_DDR_READS] = {TKS_AIE_DDR_BOUND, "reads wait for DDR"},
    [AIE_CAUSE_DDR_WRITES] = {TKS_AIE_DDR_BOUND, "writes wait for DDR"},
    [AIE_CAUSE_NO_ROOM] = {TKS_AIE_ON_CHIP_BOUND, "reads wait for room in the array"},
    [AIE_CAUSE_NO_DATA] = {TKS_AIE_ON_CHIP_BOUND, "writes wait for data from the array"},
    [AIE_CAUSE_CORE_MEMORY] = {TKS_AIE_ON_CHIP_BOUND, "the core waits for its memory"},
    [AIE_CAUSE_CORE_INPUT] = {TKS_AIE_INPUT_BOUND, "for input"},
    [AIE_CAUSE_CORE_OUTPUT] = {TKS_AIE_OUTPUT_BOUND, "for room for output"},
    [AIE_CAUSE_CORE_LOCK] = {TKS_AIE_NO_VERDICT, "the core waits on a lock"},
    [AIE_CAUSE_CORE_STREAM] = {TKS_AIE_NO_VERDICT, "the core waits for a stream"},
    [AIE_CAUSE_CORE_CASCADE] = {TKS_AIE_NO_VERDICT, "the core waits for the cascade"},
};

/* Zeroed is none. */
struct evidence {
    enum aie_cause cause;
    double share;
    size_t channel;
};

/* The strongest evidence of each kind. */
struct weighing {
    struct evidence compute, port, ddr, on_chip;
    struct evidence lock_cause, stall; /* of the core */
};

static void weigh(struct evidence *strongest, enum aie_cause cause, double share, size_t channel)
{
    if (!isnan(share) && (!strongest->cause || share > strongest->share))
        *strongest = (struct evidence){cause, share, channel};
}

static void weigh_channel(struct weighing *all, const struct aie_measure *measure, size_t channel)
{
    const tks_aie_traffic *read = &measure->traffic[AIE_READ][channel], *write = &measure->traffic[AIE_WRITE][channel];
    weigh(&all->port, AIE_CAUSE_READ_PORT, read->busiest, channel);
    weigh(&all->port, AIE_CAUSE_WRITE_PORT, write->busiest, channel);
    /* A channel that moves nothing in a layer is waiting for a later one. A stalled port has data that its receiver
     * does not take. */
    if (read->running > 0) {
        weigh(&all->ddr, AIE_CAUSE_DDR_READS, read->starvation, channel);
        weigh(&all->on_chip, AIE_CAUSE_NO_ROOM, read->backpressure, channel);
        weigh(&all->on_chip, AIE_CAUSE_NO_ROOM, read->stalled, channel);
    }
    if (write->running > 0) {
        weigh(&all->ddr, AIE_CAUSE_DDR_WRITES, write->backpressure, channel);
        weigh(&all->ddr, AIE_CAUSE_DDR_WRITES, write->stalled, channel);
        weigh(&all->on_chip, AIE_CAUSE_NO_DATA, write->starvation, channel);
    }
    weigh(&all->lock_cause, AIE_CAUSE_CORE_INPUT, measure->core.lock_input[channel], channel);
    weigh(&all->lock_cause, AIE_CAUSE_CORE_OUTPUT, measure->core.lock_output[channel], channel);
}

static struct weighing weigh_all(const struct aie_measure *measure)
{
    struct weighing all = {0};
    for (size_t channel = 0; channel < AIE_CHANNELS; channel++)
        weigh_channel(&all, measure, channel);
    weigh(&all.compute, AIE_CAUSE_COMPUTE, measure->core.compute, 0);
    weigh(&all.on_chip, AIE_CAUSE_CORE_MEMORY, measure->core.memory_stall, 0);
    weigh(&all.stall, AIE_CAUSE_CORE_LOCK, measure->core.lock_stall, 0);
    weigh(&all.stall, AIE_CAUSE_CORE_STREAM, measure->core.stream_stall, 0);
    weigh(&all.stall, AIE_CAUSE_CORE_CASCADE, measure->core.cascade_stall, 0);
    return all;
}

static bool leads(struct evidence one, struct evidence other)
{
    return one.share >= AIE_LARGE_WAIT && one.share >= CLEAR_LEAD * other.share;
}

static struct evidence decide(const struct weighing *all)
{
    if (all->compute.share >= COMPUTING)
        return all->compute;
    if (all->port.share >= SATURATED)
        return all->port;
    if (leads(all->ddr, all->on_chip))
        return all->ddr;
    if (leads(all->on_chip, all->ddr))
        return all->on_chip;
    if (all->lock_cause.share >= AIE_LARGE_WAIT)
        return all->lock_cause;
    bool is_even = all->ddr.share >= AIE_LARGE_WAIT || all->on_chip.share >= AIE_LARGE_WAIT;
    return !is_even && all->stall.share >= AIE_LARGE_WAIT ? all->stall : (struct evidence){0};
}

static const char *why_none(const struct aie_measure *measure, const struct aie_captured *captured,
                            const struct weighing *all)
{
    if (isnan(measure->seconds))
        return "its probes did not all fire";
    if (all->ddr.share >= AIE_LARGE_WAIT || all->on_chip.share >= AIE_LARGE_WAIT)
        return "it waits about equally for DDR and the array";
    if (all->ddr.cause || all->on_chip.cause || all->stall.cause)
        return captured->apart ? "no wait at DDR or the core is large" : "no wait that was counted is large";
    if (all->port.cause)
        return "no port is saturated, and no stalls were counted";
    return captured->apart ? "no counter of DDR or a core has a value" : "no counter of a known kind has a value";
}

/* Follows what is in `reason` already. */
static void tell_lock_cause(const struct aie_measure *measure, struct evidence cause, char reason[AIE_REASON_BYTES])
{
    size_t length = strlen(reason);
    const char *joint = length > 0 ? "; " : "", *what = causes[cause.cause].what;
    if (isnan(measure->core.lock_stall))
        snprintf(reason + length, AIE_REASON_BYTES - length,
                 "%sthe core waits on a lock %s on channel %zu %.0f%% of the time", joint, what, cause.channel,
                 100 * cause.share);
    else
        snprintf(reason + length, AIE_REASON_BYTES - length,
                 "%sthe core waits on a lock %.0f%% of the time, and %.0f%% %s on channel %zu", joint,
                 100 * measure->core.lock_stall, 100 * cause.share, what, cause.channel);
}

static const char *caveat_of(struct evidence decisive, const struct weighing *all)
{
    tks_aie_verdict verdict = causes[decisive.cause].verdict;
    if (verdict == TKS_AIE_NO_VERDICT)
        return ", and no counter says why";
    return verdict == TKS_AIE_ON_CHIP_BOUND && !all->compute.cause ? "; busy cores look the same" : "";
}

struct aie_judgement aie_judge(const struct aie_measure *measure, const struct aie_captured *captured,
                               char reason[AIE_REASON_BYTES])
{
    struct weighing all = weigh_all(measure);
    struct evidence decisive = decide(&all);
    reason[0] = '\0';
    if (!decisive.cause)
        snprintf(reason, AIE_REASON_BYTES, "%s", why_none(measure, captured, &all));
    else if (decisive.cause != all.lock_cause.cause)
        snprintf(reason, AIE_REASON_BYTES, "%s %.0f%% of the time%s", causes[decisive.cause].what, 100 * decisive.share,
                 caveat_of(decisive, &all));
    if (all.lock_cause.share >= AIE_LARGE_WAIT)
        tell_lock_cause(measure, all.lock_cause, reason);
    return (struct aie_judgement){causes[decisive.cause].verdict, decisive.cause, decisive.share};
}
