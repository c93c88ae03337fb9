#include "npu/analysis/counts.h"

#include "npu/analysis/spread.h"

#include <math.h>

struct aie_count_kind {
    tks_aie_count names; /* without the numbers */
    bool moves_data;
};

/* Only what was measured is kept, so memory follows the size of the results. */
struct aie_count_sample {
    uint32_t layer, kind;
    uint32_t increase, ticks;
};

static const char *keep(struct arena *arena, const char *text)
{
    return text ? arena_string(arena, text) : NULL;
}

static struct aie_count_kind kind_of(const struct aie_counter *counter, struct arena *arena)
{
    static const char *const directions[] = {[AIE_READ] = "input", [AIE_WRITE] = "output", [AIE_NO_DIRECTION] = NULL};
    bool has_tile = aie_module_text(counter) != NULL, is_port = counter->direction != AIE_NO_DIRECTION;
    tks_aie_count names = {.name = keep(arena, aie_name_counter(counter).text),
                           .module = keep(arena, aie_module_text(counter)),
                           .event = keep(arena, aie_event_text(counter)),
                           .direction = directions[counter->direction],
                           .column = has_tile ? counter->column : -1,
                           .row = has_tile ? counter->row : -1,
                           .channel = is_port ? counter->channel : -1,
                           .address = counter->address};
    return (struct aie_count_kind){names, counter->event == AIE_RUNNING && counter->module != AIE_UNKNOWN_MODULE};
}

/* AIE_NONE when memory runs out. */
static uint32_t obtain_kind(struct aie_counts *counts, const struct aie_counter *counter, struct arena *arena)
{
    struct aie_counter_name name = aie_name_counter(counter);
    uint64_t key[] = {counter->address, hash_bytes(0, name.text, strlen(name.text))};
    uint32_t *place = map_index(&counts->places, key, sizeof key);
    if (!place || *place != AIE_NONE)
        return place ? *place : AIE_NONE;
    if (!ARRAY_PUSH(&counts->kinds, kind_of(counter, arena)) || arena->failed)
        return AIE_NONE;
    *place = (uint32_t)counts->kinds.count - 1;
    return *place;
}

static bool add_counter(struct aie_counts *counts, const struct aie_reading *reading, const struct aie_unit *unit,
                        size_t counter, struct arena *arena)
{
    uint32_t kind = AIE_NONE;
    for (size_t i = 0; i + 1 < unit->points.count; i++) {
        const struct aie_point *point = &unit->points.items[i];
        double increase = aie_counter_increase(reading, point, counter);
        uint32_t ticks;
        if (isnan(increase) || !aie_interval_ticks(reading, unit, i, &ticks))
            continue;
        if (kind == AIE_NONE)
            kind = obtain_kind(counts, &unit->counters.items[counter], arena);
        struct aie_count_sample sample = {point->layer, kind, (uint32_t)increase, ticks};
        if (kind == AIE_NONE || !ARRAY_PUSH(&counts->samples, sample))
            return false;
    }
    return true;
}

bool aie_counts_add(struct aie_counts *counts, const struct aie_reading *reading, struct arena *arena)
{
    for (size_t u = 0; u < reading->plan->units.count; u++) {
        const struct aie_unit *unit = &reading->plan->units.items[u];
        for (size_t i = 0; i < unit->counters.count; i++)
            if (aie_is_apart(&unit->counters.items[i]) && !add_counter(counts, reading, unit, i, arena))
                return false;
    }
    return true;
}

static int by_layer_and_kind(const void *left, const void *right)
{
    const struct aie_count_sample *a = left, *b = right;
    return a->layer != b->layer ? COMPARE(a->layer, b->layer) : COMPARE(a->kind, b->kind);
}

void aie_counts_sort(struct aie_counts *counts)
{
    ARRAY_SORT(&counts->samples, by_layer_and_kind);
}

/* `samples` are those of one kind in one layer. NULL when memory runs out. */
static const tks_aie_count *summarise(const struct aie_count_kind *kind, const struct aie_count_sample *samples,
                                      size_t count, struct aie_rates rates, struct arena *arena)
{
    double *values = calloc(count, sizeof *values);
    if (!values)
        return NULL;
    tks_aie_count result = kind->names;
    for (size_t i = 0; i < count; i++)
        values[i] = samples[i].increase;
    result.increase = aie_median(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = samples[i].ticks ? (double)samples[i].increase / samples[i].ticks : 0;
    result.share = aie_median(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = samples[i].ticks;
    double running = kind->moves_data ? result.increase : NAN;
    aie_measure_flow(rates, running, aie_median(values, count), &result.bytes, &result.gb_per_second);
    free(values);
    return arena_copy(arena, &result, sizeof result);
}

bool aie_counts_take(const struct aie_counts *counts, size_t index, size_t *next, struct aie_rates rates,
                     tks_aie_layer *layer, struct arena *arena)
{
    const struct aie_count_sample *samples = counts->samples.items;
    ARRAY(const tks_aie_count *) found = {0};
    bool ok = true;
    while (ok && *next < counts->samples.count && samples[*next].layer == index) {
        size_t first = *next;
        while (*next < counts->samples.count && by_layer_and_kind(&samples[first], &samples[*next]) == 0)
            ++*next;
        const struct aie_count_kind *kind = &counts->kinds.items[samples[first].kind];
        const tks_aie_count *count = summarise(kind, samples + first, *next - first, rates, arena);
        ok = count && ARRAY_PUSH(&found, count);
    }
    layer->counts = arena_copy(arena, found.items, found.count * sizeof *found.items);
    layer->count_count = found.count;
    free(found.items);
    return ok && layer->counts;
}

void aie_counts_free(struct aie_counts *counts)
{
    map_free(&counts->places);
    free(counts->kinds.items);
    free(counts->samples.items);
}
