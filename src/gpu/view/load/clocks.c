/* Each engine counts cycles from its own origin. Samples of the shared reference clock say where the origins lie. */
#include "gpu/view/load/engine.h"

static double ticks_between(tks_gpu_realtime from, tks_gpu_realtime to)
{
    return (double)(int64_t)(to.ticks - from.ticks);
}

/* From the longest pair of samples; 0 if no engine has two. */
static double cycles_per_tick(const struct loader *loader)
{
    double longest = 0, rate = 0;
    for (size_t i = 0; i < loader->engines.count; i++) {
        const struct engine_load *engine = loader->engines.items[i];
        double ticks = ticks_between(engine->first_sample, engine->last_sample);
        if (ticks > longest && engine->last_sample.time > engine->first_sample.time) {
            longest = ticks;
            rate = (double)(engine->last_sample.time - engine->first_sample.time) / ticks;
        }
    }
    return rate;
}

static bool has_samples(const struct engine_load *engine)
{
    return engine->first_sample.ticks != 0;
}

static bool has_lanes(const struct engine_load *engine)
{
    return engine->has_lanes;
}

static bool has_tracks(const struct engine_load *engine)
{
    return engine->tracks.count > 0;
}

static const struct engine_load *first_that(const struct loader *loader, bool (*test)(const struct engine_load *))
{
    const struct engine_load *first = NULL;
    for (size_t i = 0; i < loader->engines.count; i++)
        if (test(loader->engines.items[i]) && (!first || loader->engines.items[i]->number < first->number))
            first = loader->engines.items[i];
    return first;
}

/* How to get from an engine's times to those of `sampled`, the first engine with samples. */
struct alignment {
    const struct engine_load *sampled;
    double rate;
    int64_t first_start; /* where an engine without samples is guessed to start its first wave */
};

static bool is_measured(const struct alignment *alignment, const struct engine_load *engine)
{
    return alignment->rate > 0 && has_samples(engine);
}

static int64_t shift_of(const struct alignment *alignment, const struct engine_load *engine)
{
    if (!is_measured(alignment, engine))
        return engine->has_start ? alignment->first_start - engine->first_start : 0;
    tks_gpu_realtime base = alignment->sampled->first_sample;
    double later = ticks_between(base, engine->first_sample) * alignment->rate;
    later = MAX(MIN(later, (double)ATT_MAX_CLOCK), (double)-ATT_MAX_CLOCK);
    return base.time + (int64_t)(later + (later < 0 ? -0.5 : 0.5)) - engine->first_sample.time;
}

void load_align_clocks(struct loader *loader)
{
    /* This engine keeps its own times, which are those that `dump` prints and that markers are stored in. */
    const struct engine_load *anchor = first_that(loader, has_lanes);
    anchor = anchor ? anchor : first_that(loader, has_tracks);
    if (!anchor)
        return;
    struct alignment alignment = {first_that(loader, has_samples), cycles_per_tick(loader), anchor->first_start};
    bool any_measured = false;
    for (size_t i = 0; i < loader->engines.count; i++) {
        const struct engine_load *engine = loader->engines.items[i];
        if (!is_measured(&alignment, engine) || !engine->has_start)
            continue;
        int64_t start = engine->first_start + shift_of(&alignment, engine);
        alignment.first_start = any_measured ? MIN(alignment.first_start, start) : start;
        any_measured = true;
    }
    size_t shown = 0, guessed = 0;
    for (size_t i = 0; i < loader->engines.count; i++) {
        const struct engine_load *engine = loader->engines.items[i];
        int64_t shift = shift_of(&alignment, engine) - shift_of(&alignment, anchor);
        for (size_t k = 0; k < engine->tracks.count; k++)
            model_shift_track(engine->tracks.items[k], shift);
        shown += has_tracks(engine);
        guessed += has_tracks(engine) && !is_measured(&alignment, engine);
    }
    if (shown > 1 && guessed > 0)
        model_note(loader->model, MODEL_NOTE,
                   "The alignment of %zu of the %zu engines is a guess: they have no real-time samples, so their first "
                   "waves are shown as starting together.",
                   guessed, shown);
}
