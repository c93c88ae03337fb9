/* CPU Trace in the viewer: its calls in time and its flame graph. */
#include "apple/view/load_steps.h"
#include "os/folder.h"

#include <inttypes.h>

enum { CALLS_BETWEEN_PROGRESS = 1 << 16 };

struct function {
    int64_t label, style;
};

struct drawing {
    struct loader *loader;
    struct id_map functions;
    struct model_track *track;
    size_t set;
    uint64_t calls, first_time;           /* the earliest mark of all sets */
    size_t calls_by_depth[CPU_MAX_DEPTH]; /* those on the track so far */
};

static const struct function *function_at(struct drawing *drawing, uint64_t address)
{
    struct loader *loader = drawing->loader;
    struct function *function = id_map_obtain(&drawing->functions, address, &loader->arena, sizeof *function);
    if (function && !function->label) {
        function->label =
            model_label(loader->model, cpu_profile_place(&loader->walk->profile, loader->pass, address).text);
        function->style = model_style_for(loader->model, drawing->functions.count);
    }
    return function;
}

static int64_t time_of(const struct drawing *drawing, const struct cpu_set *set, uint64_t time)
{
    if (cpu_set_is_on_the_clock(&drawing->loader->walk->cpu_trace, set))
        return loader_time(drawing->loader, time);
    return (int64_t)MIN(time - (set->mark_count > 0 ? drawing->first_time : 0), UINT64_C(1) << 52);
}

static void start_track(struct drawing *drawing, size_t index)
{
    const struct cpu_trace *trace = &drawing->loader->walk->cpu_trace;
    const struct cpu_set *set = &trace->sets.items[index];
    char name[200];
    snprintf(name, sizeof name, "%.128s%s", path_name(set->ranges->key),
             cpu_set_is_on_the_clock(trace, set) ? "" : " (not on this clock)");
    drawing->set = index;
    memset(drawing->calls_by_depth, 0, sizeof drawing->calls_by_depth);
    drawing->track = model_add_track(
        drawing->loader->model,
        (struct model_track_spec){
            .name = name, .group = "CPU Trace (guessed calls)", .order = ORDER_CPU_TRACE, .tag = TRACK_CALLS});
    if (!cpu_set_is_on_the_clock(trace, set))
        model_note(
            drawing->loader->model, MODEL_NOTE,
            "CPU Trace has times of unknown unit, or none. They, or else its cycles, are drawn from 0 as if they were "
            "nanoseconds, and do not line up with the other tracks.");
}

static bool draw_call(void *user, size_t index, const struct cpu_call *call)
{
    struct drawing *drawing = user;
    struct model *model = drawing->loader->model;
    const struct cpu_set *set = &drawing->loader->walk->cpu_trace.sets.items[index];
    if (!drawing->track || drawing->set != index)
        start_track(drawing, index);
    const struct function *function = function_at(drawing, call->address);
    if (!function)
        return kdebug_fail_memory(&drawing->loader->pass->source);
    if (drawing->calls++ == drawing->loader->limit) {
        model_note(model, MODEL_WARNING,
                   "Only the first %" PRIu64 " calls of CPU Trace are drawn. --max-events sets that limit.",
                   drawing->loader->limit);
        return false;
    }
    int64_t start = time_of(drawing, set, call->start);
    model_add(drawing->track, call->depth,
              (struct model_item){start, time_of(drawing, set, call->end) - start, .label = function->label,
                                  .style = function->style, .detail = (int64_t)call->cycles});
    drawing->calls_by_depth[call->depth]++;
    return drawing->calls % CALLS_BETWEEN_PROGRESS != 0 ||
           model_progress(model, index, drawing->loader->walk->cpu_trace.sets.count);
}

/* Keeps where each set lies, and where each address ran for the most cycles at once. */
static bool place_range(void *user, size_t index, const struct cpu_timed_range *range)
{
    struct drawing *drawing = user;
    struct loader *loader = drawing->loader;
    const struct cpu_set *set = &loader->walk->cpu_trace.sets.items[index];
    if (!drawing->track || drawing->set != index)
        start_track(drawing, index);
    const struct model_place place = {drawing->track, time_of(drawing, set, range->start),
                                      time_of(drawing, set, range->end)};
    if (!loader->set_places[index].track)
        loader->set_places[index] = place;
    loader->set_places[index].end = place.end;
    struct longest_range *longest =
        id_map_obtain(&loader->longest_ranges, range->address, &loader->arena, sizeof *longest);
    if (!longest)
        return kdebug_fail_memory(&loader->pass->source);
    if (longest->place.track && range->cycles <= longest->cycles)
        return true;
    /* Calls of one depth are drawn in their order, so the open one will be the next on its level. */
    size_t call = range->open_calls > 0 ? drawing->calls_by_depth[range->open_calls - 1] : 0;
    *longest = (struct longest_range){place, range->cycles, range->open_calls, call};
    return true;
}

static bool add_branches(struct drawing *drawing, struct model_flame *flame, const struct cpu_node *node,
                         int64_t *labels, size_t depth)
{
    for (; node; node = node->next) {
        const struct function *function = function_at(drawing, node->address);
        if (!function)
            return false;
        labels[depth] = function->label;
        model_flame_add(drawing->loader->model, flame, labels, depth + 1, (double)node->cycles);
        if (!add_branches(drawing, flame, node->first_child, labels, depth + 1))
            return false;
    }
    return true;
}

static bool draw(struct loader *loader)
{
    const struct cpu_trace *trace = &loader->walk->cpu_trace;
    struct drawing drawing = {.loader = loader, .first_time = UINT64_MAX};
    for (size_t i = 0; i < trace->sets.count; i++)
        if (trace->sets.items[i].is_sound && trace->sets.items[i].mark_count > 0)
            drawing.first_time = MIN(drawing.first_time, trace->sets.items[i].first_time);
    int64_t labels[CPU_MAX_DEPTH];
    bool ok = add_branches(&drawing, model_add_flame(loader->model, "CPU Trace", "cycles"),
                           loader->walk->profile.root.first_child, labels, 0);
    cpu_profile_walk_ranges(trace, loader->pass, draw_call, place_range, &drawing);
    id_map_free(&drawing.functions);
    return ok && !loader->model->cancelled;
}

bool loader_add_cpu_trace(struct loader *loader)
{
    const struct cpu_trace *trace = &loader->walk->cpu_trace;
    bool has_profile = kdebug_walk_finish_cpu_trace(loader->walk);
    if (trace->files.list.count == 0)
        return true;
    model_note(loader->model, MODEL_NOTE, "%s", trace->sets.count > 0 ? CPU_TRACE_CAVEAT : CPU_TRACE_UNDECODED);
    if (trace->sets.count == 0)
        return true;
    loader->set_places = arena_alloc(&loader->arena, trace->sets.count * sizeof *loader->set_places);
    if (!loader->set_places)
        return false;
    bool ok = trace->sound_sets == 0 || (has_profile && draw(loader));
    loader_add_cpu_trace_tables(loader);
    return ok;
}
