/* A group of tracks for each tile: its core's calls, and each slot that is used. */
#include "npu/analysis/events/verdict.h"
#include "npu/events/spans.h"
#include "npu/view/events/activity.h"
#include "npu/view/events/view.h"

/* With more tiles, only the first that has a core starts unfolded. */
enum { MAX_UNFOLDED_TILES = 4 };
enum { SPANS_BETWEEN_REPORTS = 1 << 16 };

/* Work has cool colours and lost time has warm ones, which people with any common colour blindness can tell apart. */
static const char *const call_colors[CALL_STYLES] = {"#0072b2", "#0072b2", "#a99be8", "#4b3aa6", "#4f7d8c"};
static const struct model_style activity_styles[ACTIVITIES] = {
    [ACTIVITY_OTHER] = {"other event", "#8d949e", true},
    [ACTIVITY_VECTOR] = {STYLE_OF_VECTORS, "#009e73", true},
    [ACTIVITY_TRANSFER] = {STYLE_OF_TRANSFERS, "#56b4e9", true},
    [ACTIVITY_WAIT] = {STYLE_OF_WAITS, "#e69f00", true},
    [ACTIVITY_CONFLICT] = {STYLE_OF_CONFLICTS, "#c8401a", true},
};

static int64_t use_style(struct model *model, const struct model_style *style)
{
    return model_style(model, style->name, style->color, style->in_legend);
}

/* The legend lists styles in the order in which the model got them. */
static void add_styles(struct model *model)
{
    for (size_t i = 0; i < CALL_STYLES; i++)
        model_style(model, call_style_names[i], call_colors[i], true);
    for (size_t i = ACTIVITY_OTHER + 1; i < ACTIVITIES; i++)
        use_style(model, &activity_styles[i]);
}

static void add_runs(struct model *model, const struct event_capture *capture, struct page *texts)
{
    struct model_track *track = model_add_track(model, (struct model_track_spec){.kind = MODEL_SLICES, .name = "Runs"});
    int64_t style = model_style(model, "run", "#7f93b2", true);
    for (size_t i = 0; i < capture->runs.count; i++) {
        const struct event_run *run = &capture->runs.items[i];
        int64_t label = model_label(model, page_format(texts, "Run %zu", i + 1));
        model_add(track, 0, (struct model_item){run->begin, run->end - run->begin, .label = label, .style = style});
    }
    model_finish_track(track);
}

static void add_calls(struct model *model, struct model_track *track, const struct call_list *list)
{
    struct model_item by_group[UINT8_MAX + 1] = {0};
    for (size_t group = 0; group < MIN(list->groups.count, COUNT_OF(by_group)); group++) {
        size_t style = call_style_of(list, group);
        by_group[group].label = model_label(model, group_name(list, group).text);
        by_group[group].style = model_style(model, call_style_names[style], call_colors[style], true);
    }
    for (size_t i = 0; i < list->calls.count; i++) {
        const struct event_call *call = &list->calls.items[i];
        struct model_item item = by_group[call->group];
        item.start = call->begin;
        item.duration = call->end - call->begin;
        item.detail = (int64_t)i;
        model_add(track, 0, item);
    }
    model_finish_track(track);
}

struct group_builder {
    struct model *model;
    struct event_view *view;
    struct shown_tile *tile;
    struct page *texts;
    const char *heading;
    bool is_folded;
};

static struct model_track *add_track(struct group_builder *group, struct model_track_spec spec)
{
    spec.group = group->heading;
    spec.folded = group->is_folded;
    struct model_track *track = model_add_track(group->model, spec);
    if (!group->tile->first_track)
        group->tile->first_track = track;
    return track;
}

static struct model_track *add_lane(struct group_builder *group, const struct event_unit *unit, unsigned lane,
                                    struct model_track_spec spec)
{
    struct shown_unit *shown = shown_unit_of(group->view, unit);
    spec.tag = lane_tag((size_t)(shown - group->view->units), lane);
    shown->lanes[lane] = add_track(group, spec);
    return shown->lanes[lane];
}

static void add_slot_tracks(struct group_builder *group, const struct unit_summary *summary)
{
    const struct event_unit *unit = summary->unit;
    /* With XDP, the unit of the memory module records the events of the core. */
    bool records_core = summary->core && summary->core->unit == unit;
    const char *prefix = unit->place.module == MODULE_MEMORY && !records_core ? "memory: " : "";
    for (unsigned slot = 0; slot < EVENT_SLOTS; slot++) {
        if (!unit_slot_is_shown(summary, slot))
            continue;
        const struct event_slot *watched = &unit->slots[slot];
        const char *name = page_format(group->texts, "%s%s", prefix, page_slot(group->texts, watched));
        int64_t style = use_style(group->model, &activity_styles[activity_of_slot(watched)]);
        add_lane(group, unit, slot, (struct model_track_spec){MODEL_SIGNAL, name, .style = style});
    }
}

static const char *why_empty(const struct event_unit *unit, bool shows_slots)
{
    if (unit->mode == MODE_EVENT_PC)
        return "no times in event-PC mode";
    if (unit->mode == MODE_EXECUTION)
        return "execution mode is skipped";
    return shows_slots ? "no events" : "slots are not loaded";
}

static void add_group(struct group_builder *group, bool shows_slots)
{
    const struct shown_tile *tile = group->tile;
    const struct core_summary *core = tile->core;
    if (core && core->list.calls.count > 0) {
        struct model_track_spec spec = {.kind = MODEL_SLICES, .name = "Calls"};
        add_calls(group->model, add_lane(group, core->unit, LANE_OF_CALLS, spec), &core->list);
    }
    for (size_t i = 0; shows_slots && i < tile->unit_count; i++)
        if (tile->units[i]->unit->mode == MODE_EVENT_TIME)
            add_slot_tracks(group, tile->units[i]);
    /* The map and the links need a place to lead to. */
    if (!tile->first_track)
        add_track(group, (struct model_track_spec){.kind = MODEL_SLICES,
                                                   .name = why_empty(tile->units[0]->unit, shows_slots)});
    for (size_t i = 0; i < tile->unit_count; i++)
        shown_unit_of(group->view, tile->units[i]->unit)->first_of_tile = tile->first_track;
}

static const char *heading_of(struct page *texts, const struct shown_tile *tile)
{
    const char *name = event_tile_name(texts, tile);
    if (!tile->core || tile->core->verdict == VERDICT_UNKNOWN)
        return name;
    return page_format(texts, "%s: bound by %s", name, core_verdict_name(tile->core->verdict));
}

static size_t first_tile_with_core(const struct event_view *view)
{
    for (size_t i = 0; i < view->tiles.count; i++)
        if (view->tiles.items[i].core)
            return i;
    return 0;
}

void event_add_tracks(struct model *model, struct event_view *view, bool shows_slots)
{
    const struct event_capture *capture = view->summary->capture;
    struct page texts = {0};
    add_styles(model);
    if (capture->runs.count > 1)
        add_runs(model, capture, &texts);
    /* A track of calls alone takes little room. */
    bool folds = shows_slots && view->tiles.count > MAX_UNFOLDED_TILES;
    size_t unfolded = first_tile_with_core(view);
    for (size_t i = 0; i < view->tiles.count; i++) {
        struct shown_tile *tile = &view->tiles.items[i];
        struct group_builder group = {model, view, tile, &texts, heading_of(&texts, tile), folds && i != unfolded};
        add_group(&group, shows_slots);
    }
    if (!page_finish(&texts))
        model->out_of_memory = true;
    page_free(&texts);
}

struct span_loader {
    struct model *model;
    uint64_t done, total;

    /* Of one unit: */
    struct model_track *const *tracks;
    int64_t labels[EVENT_SLOTS], styles[EVENT_SLOTS];
    int64_t shift; /* of the stretch */
};

static bool add_span(void *user, unsigned slot, int64_t begin, int64_t end)
{
    struct span_loader *loader = user;
    model_add(loader->tracks[slot], 0,
              (struct model_item){begin + loader->shift, end - begin, .label = loader->labels[slot],
                                  .style = loader->styles[slot]});
    loader->done++;
    return loader->done % SPANS_BETWEEN_REPORTS != 0 || model_progress(loader->model, loader->done, loader->total);
}

static bool add_spans_of_unit(struct span_loader *loader, const struct event_unit *unit)
{
    for (unsigned slot = 0; slot < EVENT_SLOTS; slot++) {
        if (!loader->tracks[slot])
            continue;
        loader->labels[slot] = model_label(loader->model, unit->slots[slot].event);
        loader->styles[slot] = loader->tracks[slot]->spec.style;
    }
    for (size_t i = 0; i < unit->stretches.count; i++) {
        loader->shift = unit->stretches.items[i].shift;
        if (!stretch_walk_spans(unit, &unit->stretches.items[i], UINT8_MAX, add_span, loader))
            return false;
    }
    for (unsigned slot = 0; slot < EVENT_SLOTS; slot++)
        model_finish_track(loader->tracks[slot]);
    return model_progress(loader->model, loader->done, loader->total);
}

bool event_add_spans(struct model *model, const struct event_view *view, uint64_t span_count)
{
    const struct event_capture *capture = view->summary->capture;
    struct span_loader loader = {.model = model, .total = span_count};
    for (size_t i = 0; i < capture->units.count; i++) {
        loader.tracks = view->units[i].lanes;
        if (!add_spans_of_unit(&loader, &capture->units.items[i]))
            return false;
    }
    return true;
}
