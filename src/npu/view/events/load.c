#include "npu/view/events/load.h"

#include "npu/events/spans.h"
#include "npu/view/events/view.h"
#include "text/layout.h"

enum { DEFAULT_SPAN_LIMIT = 50000000 };

static void free_view(void *context)
{
    struct event_view *view = context;
    event_summary_free(view->summary);
    free(view->tiles.items);
    free(view->addresses.items);
    arena_free(&view->arena);
    free(view);
}

/* From here on the model owns the view. The design is not among its files, so markers outlive a change of that. */
static bool set_up(struct model *model, struct event_view *view, const struct event_source *source)
{
    const char **files = (const char **)arena_alloc(&view->arena, source->traces.count * sizeof *files);
    size_t count = 0;
    for (size_t i = 0; files && i < source->traces.count; i++) {
        const char *file = input_holding_file(&source->traces.items[i]);
        if (file)
            files[count++] = file;
    }
    model_set_up(model, (struct model_setup){MODEL_CYCLES, files, count, view, .describe = event_describe,
                                             .free_context = free_view});
    model_set_title(model, "NPU event trace");
    return files != NULL;
}

static void add_count(struct model *model, uint64_t count, const char *one, const char *many)
{
    model_fact(model, count == 1 ? one : many, "%s", grouped_count(count).text);
}

static void add_facts(struct model *model, const struct event_view *view, uint64_t spans)
{
    const struct event_capture *capture = view->summary->capture;
    const char *generation = event_generation_name(capture->generation);
    if (generation)
        model_fact(model, "", "%s", generation);
    if (capture->clock_mhz > 0)
        model_fact(model, "MHz", "%.10g", capture->clock_mhz);
    add_count(model, view->tiles.count, "tile", "tiles");
    if (capture->runs.count > 1)
        add_count(model, capture->runs.count, "run", "runs");
    add_count(model, spans, "span", "spans");
}

static void add_notes(struct model *model, const struct event_capture *capture)
{
    bool has_numbered_slots = false, has_addresses = false;
    for (size_t i = 0; i < capture->units.count; i++) {
        const struct event_unit *unit = &capture->units.items[i];
        has_numbered_slots |= !unit->is_configured && unit->mode == MODE_EVENT_TIME;
        has_addresses |= unit->mode == MODE_EVENT_PC;
    }
    if (capture->is_synthetic)
        model_first_note(model, "Synthetic data: this trace is made up, not measured.");
    if (capture->runs.count > 1)
        model_note(model, MODEL_NOTE, "Runs are shown back to back, without the time between them.");
    if (has_numbered_slots)
        model_note(model, MODEL_NOTE,
                   "Slots that no design names are numbered and grey. Any of them may be work or a stall.");
    if (has_addresses)
        model_note(model, MODEL_NOTE,
                   "A core in event-PC mode records no times, so it is not on the timeline. The Addresses tab shows "
                   "where it was.");
}

static uint64_t count_spans(const struct event_capture *capture)
{
    uint64_t by_slot[EVENT_SLOTS] = {0}, total = 0;
    for (size_t i = 0; i < capture->units.count; i++)
        unit_count_spans(&capture->units.items[i], by_slot);
    for (size_t slot = 0; slot < EVENT_SLOTS; slot++)
        total += by_slot[slot];
    return total;
}

/* All but the spans comes first, since those take nearly all the time. False if the model says to stop. */
static bool fill(struct model *model, struct event_view *view)
{
    const struct event_capture *capture = view->summary->capture;
    uint64_t spans = count_spans(capture);
    uint64_t limit = model->item_limit ? model->item_limit : DEFAULT_SPAN_LIMIT;
    bool shows_slots = spans <= limit;
    add_facts(model, view, spans);
    add_notes(model, capture);
    /* The reports give shares of the whole capture, and link to it, however few of its cycles have a span. */
    model_extend_timeline(model, event_capture_cycles(capture));
    if (!shows_slots)
        model_note(model, MODEL_NOTE,
                   "The timeline shows only the calls: the slots have %s spans, and the limit is %s. --max-events "
                   "sets that limit. The map, the tables and Explain cover the whole trace.",
                   grouped_count(spans).text, grouped_count(limit).text);
    event_add_tracks(model, view, shows_slots);
    event_add_tables(model, view);
    event_add_map(model, view);
    if (!model_progress(model, 0, spans))
        return false;
    return !shows_slots || event_add_spans(model, view, spans);
}

bool event_load(const struct event_source *source, struct model *model, tks_error *error)
{
    struct event_view *view = calloc(1, sizeof *view);
    if (!view || !set_up(model, view, source))
        return fail_memory(error);
    view->summary = event_summary_read(source, false, error);
    if (!view->summary)
        return false;
    view->units = arena_alloc(&view->arena, view->summary->capture->units.count * sizeof *view->units);
    if (!view->units || !event_find_tiles(view))
        return fail_memory(error);
    if (!fill(model, view))
        return fail_stopped(error);
    model_set_family_view(model, view, false);
    return true;
}
