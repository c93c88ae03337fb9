/* Shares each wave's cycles out among the markers that it wrote with s_ttracedata. */
#include "gpu/analysis/run.h"

static int by_slot_and_time(const void *left, const void *right)
{
    const struct gpu_marker *a = left, *b = right;
    int order = COMPARE(a->engine, b->engine);
    order = order ? order : COMPARE(a->event.cu, b->event.cu);
    order = order ? order : COMPARE(a->event.simd, b->event.simd);
    order = order ? order : COMPARE(a->event.slot, b->event.slot);
    order = order ? order : COMPARE(a->event.time, b->event.time);
    return order ? order : COMPARE(a->event.value, b->event.value);
}

/* The index of the first marker of the wave's slot at or after `time`. */
static size_t marker_from(const struct gpu_run *run, const struct gpu_wave *wave, int64_t time)
{
    struct gpu_marker key = {wave->engine, {.time = time, .cu = wave->cu, .simd = wave->simd, .slot = wave->slot}};
    size_t found;
    PARTITION_POINT(found, run->markers.count, i, by_slot_and_time(&run->markers.items[i], &key) < 0);
    return found;
}

/* NULL when memory runs out. */
static struct gpu_region *region_of(struct gpu_explanation *explanation, struct map *indexes, uint64_t value)
{
    size_t count = explanation->regions.count;
    if (count > GPU_MAX_REGIONS && !map_get(indexes, &value, sizeof value))
        return ARRAY_LAST(&explanation->regions);
    uint32_t *index = map_index(indexes, &value, sizeof value);
    if (!index)
        return NULL;
    if (*index == GPU_NONE) {
        if (!ARRAY_PUSH(&explanation->regions, (struct gpu_region){value, .is_rest = count == GPU_MAX_REGIONS}))
            return NULL;
        *index = (uint32_t)count;
    }
    return &explanation->regions.items[*index];
}

/* `step` is the one in which the place ends, or the wave's last. */
static void add_stay(struct gpu_explanation *explanation, struct gpu_region *region, struct gpu_place place,
                     const struct gpu_step *step)
{
    struct gpu_activity activity;
    gpu_activity_of(explanation, &explanation->waves.items[place.wave], step, place.begin, place.end, false, &activity);
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        region->causes[cause] += activity.causes[cause];
    region->causes[CAUSE_EXIT] += MAX(place.end - MAX(step_end(step), place.begin), 0);
    region->entries++;
    region->cycles += place_cycles(place);
    keep_longer(&region->longest, place);
}

static bool measure_wave(struct gpu_run *run, struct map *indexes, uint32_t index)
{
    const struct gpu_wave *wave = &run->explanation->waves.items[index];
    const struct gpu_step *step = wave->steps, *last_step = wave->steps + wave->step_count - 1;
    size_t end = marker_from(run, wave, wave->end);
    for (size_t at = marker_from(run, wave, wave->begin); at < end; at++) {
        const struct gpu_marker *marker = &run->markers.items[at];
        struct gpu_place place = {index, marker->event.time, at + 1 < end ? marker[1].event.time : wave->end};
        while (step != last_step && step_end(step) < place.end)
            step++;
        struct gpu_region *region = region_of(run->explanation, indexes, marker->event.value);
        if (!region)
            return false;
        add_stay(run->explanation, region, place, step);
    }
    return true;
}

bool gpu_measure_regions(struct gpu_run *run)
{
    struct map indexes = {0};
    bool ok = true;
    ARRAY_SORT(&run->markers, by_slot_and_time);
    for (uint32_t wave = 0; ok && run->markers.count > 0 && wave < run->explanation->waves.count; wave++)
        ok = measure_wave(run, &indexes, wave);
    map_free(&indexes);
    return ok;
}
