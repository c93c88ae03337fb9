/* The details of a run, of a layer in one run, and of a counter. */
#include "npu/view/view.h"
#include "text/layout.h"

#include <math.h>

static void describe_traffic(struct model_details *details, const struct shown_layer *layer, enum aie_direction way)
{
    static const char *const names[AIE_DIRECTIONS] = {"Read, all columns", "Write, all columns"};
    if (!isfinite(layer->rates[way]))
        return;
    int channel = aie_only_channel(layer->captured, way);
    struct grouped bytes = grouped(llround(layer->bytes[way]));
    if (channel < 0)
        model_detail(details, names[way], "%.2f GB/s, %s bytes", layer->rates[way], bytes.text);
    else
        model_detail(details, names[way], "%.2f GB/s on channel %d alone, %s bytes. This run did not capture the other",
                     layer->rates[way], channel, bytes.text);
}

static void describe_layer(struct model_details *details, const struct shown_layer *layer)
{
    const tks_aie_layer *joined = layer->joined;
    if (layer->is_outlier)
        model_detail(details, "Outlier", "%.2f µs, against a median of %.2f µs", 1e6 * layer->seconds,
                     1e6 * joined->seconds);
    model_detail(details, "Bound by", "%s: %s", tks_aie_verdict_name(layer->verdict), layer->reason);
    if (joined && joined->runs > 1 && joined->verdict != layer->verdict)
        model_detail(details, "Over all runs", "%s: %s", tks_aie_verdict_name(joined->verdict), joined->reason);
    describe_traffic(details, layer, AIE_READ);
    describe_traffic(details, layer, AIE_WRITE);
}

static void describe_length(struct model_details *details, const struct shown_run *run, int64_t shown)
{
    const tks_aie_run *info = &run->info;
    if (isfinite(info->seconds) && llround(1e9 * info->seconds) != shown)
        model_detail(details, "To the end probe", "%.2f µs; other uCs go on after it", 1e6 * info->seconds);
    if (isfinite(info->seconds) || run->seconds > 0)
        return;
    details->has_times = true;
    if (info->problem || !info->path)
        model_detail(details, "Duration", "not known: %s", info->path ? "its result is unusable" : "it left no result");
    else if (shown > 0)
        model_detail(details, "Duration", "not known: its last probe fired after %.2f µs", (double)shown / 1000);
    else
        model_detail(details, "Duration", "not known: no probe timed it");
}

static void describe_run(struct model_details *details, const struct shown_run *run, const struct model_item *item)
{
    const tks_aie_run *info = &run->info;
    details->title = run->title;
    describe_length(details, run, item->duration);
    model_detail(details, "Outcome", "%s", tks_aie_outcome_name(info->outcome));
    if (info->problem)
        model_detail(details, "Problem", "%s", info->problem);
    if (info->probes > 0)
        model_detail(details, "Probes fired", "%zu of %zu", info->probes - info->silent_probes, info->probes);
    if (run->outlier_count > 1)
        model_detail(details, "Outlier in", "%s and %zu more", run->longest_outlier->name, run->outlier_count - 1);
    else if (run->outlier_count == 1)
        model_detail(details, "Outlier in", "%s", run->longest_outlier->name);
}

void aie_describe(void *context, const struct model_track *track, size_t level, const struct model_item *item,
                  struct model_details *details)
{
    (void)level;
    struct aie_view *view = context;
    uint64_t tag = track->spec.tag;
    if (tag >= TRACK_OF_CHANNEL)
        model_detail(details, "Channel", "%d alone. This run did not capture the other", (int)(tag - TRACK_OF_CHANNEL));
    if (tag >= TRACK_OF_COLUMN)
        return;
    pthread_mutex_lock(&view->lock);
    const struct shown_layer *layer = tag == TRACK_OF_RUNS ? NULL : &view->layers.items[item->detail];
    const struct shown_run *run = &view->runs.items[layer ? layer->run : (size_t)item->detail];
    if (run->clock_is_unknown && item->duration > 0)
        model_detail(details, "Clock", "not known; a tick is shown as 1 ns");
    if (layer)
        describe_layer(details, layer);
    else
        describe_run(details, run, item);
    model_detail(details, "Run", "%s", run->info.name);
    pthread_mutex_unlock(&view->lock);
}
