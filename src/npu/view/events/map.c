/* The map of the array: how busy and how stalled each traced tile is. */
#include "npu/analysis/events/verdict.h"
#include "npu/view/events/activity.h"
#include "npu/view/events/view.h"

#include <math.h>

enum { MEASURE_USE, MEASURE_VECTOR, MEASURE_STALL, MEASURES };

static const struct model_measure measures[MEASURES] = {
    [MEASURE_USE] = {"Use", "The share of time in which a core works, or another tile's busiest port runs.", "#0072b2"},
    [MEASURE_VECTOR] = {"Vector", "The share of a core's calls that is vector instructions.", "#00805e"},
    [MEASURE_STALL] = {"Stall", "The share of time in which a core, or another tile's worst port or channel, stalls.",
                       "#c8500a"},
};

static struct model_tile_value unknown(const char *reason)
{
    return (struct model_tile_value){NAN, reason};
}

static void judge_with_core(struct model_tile *tile, const struct core_summary *core, struct page *texts)
{
    struct core_shares shares = shares_of_core(core);
    const char *reason = page_verdict_reason(texts, core);
    if (core->verdict == VERDICT_UNKNOWN)
        tile->verdict = page_format(texts, "No verdict. %s", reason);
    else
        tile->verdict = page_format(texts, "Bound by %s. %s", core_verdict_name(core->verdict), reason);

    tile->values[MEASURE_USE] = (struct model_tile_value){shares.working, "of the core's time is work"};
    tile->values[MEASURE_STALL] = (struct model_tile_value){shares.stalled, "of the core's time is stalls and waits"};
    if (isnan(shares.stalled)) {
        const char *why = core->whole.cycles > 0 ? "no slot watches LOCK_STALL" : "the core recorded nothing";
        tile->values[MEASURE_USE] = unknown(why);
        tile->values[MEASURE_STALL] = unknown(why);
    }

    const char *vector_text = core->list.calls.count > 0 ? "of the core's calls is vector instructions"
                                                         : "of the core's time is vector instructions";
    tile->values[MEASURE_VECTOR] = (struct model_tile_value){shares.vector, vector_text};
    if (isnan(shares.vector))
        tile->values[MEASURE_VECTOR] =
            unknown(core->whole.vector < 0 ? "no slot watches INSTR_VECTOR" : "the core never gets to work");
}

/* Of the tile's slots with this activity, the one that holds for the largest share of its unit's trace. */
static struct model_tile_value largest_share(const struct shown_tile *tile, enum activity activity, const char *if_none,
                                             struct page *texts)
{
    struct model_tile_value largest = unknown(if_none);
    for (size_t i = 0; i < tile->unit_count; i++) {
        const struct unit_summary *summary = tile->units[i];
        for (size_t slot = 0; summary->unit->mode == MODE_EVENT_TIME && slot < EVENT_SLOTS; slot++) {
            const struct event_slot *watched = &summary->unit->slots[slot];
            double share = share_of_cycles(summary->slots[slot].cycles, summary->cycles);
            if (activity_of_slot(watched) != activity || isnan(share) || share <= largest.share)
                continue;
            largest.share = share;
            largest.text = page_format(texts, "of the trace is %s", page_slot(texts, watched));
        }
    }
    return largest;
}

static const char *why_core_is_unknown(const struct event_unit *unit)
{
    if (unit->place.module != MODULE_CORE)
        return "its core is not traced";
    if (unit->mode == MODE_EVENT_PC)
        return "event-PC mode has no times";
    if (unit->mode == MODE_EXECUTION)
        return "execution mode is skipped";
    return unit->is_configured ? "no slot watches the core's work or stalls" : "no design names its slots";
}

static void judge_without_core(struct model_tile *tile, const struct shown_tile *shown, struct page *texts)
{
    const struct event_unit *unit = shown->units[0]->unit;
    /* On a compute tile, a port's share would be taken for that of the core. */
    if (unit->place.module == MODULE_CORE || unit->place.module == MODULE_MEMORY) {
        for (size_t i = 0; i < MEASURES; i++)
            tile->values[i] = unknown(why_core_is_unknown(unit));
        return;
    }
    const char *no_port = unit->is_configured ? "no slot watches a port run" : "no design names its slots";
    const char *no_stall = unit->is_configured ? "no slot watches a stall" : "no design names its slots";
    tile->values[MEASURE_USE] = largest_share(shown, ACTIVITY_TRANSFER, no_port, texts);
    tile->values[MEASURE_VECTOR] = unknown("it has no core");
    tile->values[MEASURE_STALL] = largest_share(shown, ACTIVITY_WAIT, no_stall, texts);
}

static struct model_tile tile_for_map(const struct shown_tile *shown, struct page *texts)
{
    struct model_tile tile = {.column = shown->place.column,
                              .row = shown->place.row,
                              .name = event_tile_name(texts, shown),
                              .track = shown->first_track};
    if (shown->core)
        judge_with_core(&tile, shown->core, texts);
    else
        judge_without_core(&tile, shown, texts);
    return tile;
}

void event_add_map(struct model *model, const struct event_view *view)
{
    struct page texts = {0};
    struct model_tile *tiles = arena_alloc(&texts.arena, view->tiles.count * sizeof *tiles);
    for (size_t i = 0; tiles && i < view->tiles.count; i++)
        tiles[i] = tile_for_map(&view->tiles.items[i], &texts);
    if (tiles && page_finish(&texts))
        model_set_tile_map(model, measures, MEASURES, tiles, view->tiles.count);
    else
        model->out_of_memory = true;
    page_free(&texts);
}
