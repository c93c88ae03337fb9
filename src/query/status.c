#include "query/queries.h"

#include <stdio.h>

struct extent {
    int64_t start, end;
    style_set styles;
    bool any;
};

static void extend(struct extent *extent, const struct model_track *track)
{
    for (size_t level = 0; level < track->levels.count; level++) {
        const struct series *series = model_series(track, level);
        if (series->count == 0)
            continue;
        extent->start = extent->any ? MIN(extent->start, series->start + track->shift) : series->start + track->shift;
        extent->end = extent->any ? MAX(extent->end, series->end + track->shift) : series->end + track->shift;
        extent->styles |= series->styles;
        extent->any = true;
    }
}

static void write_styles(struct json_writer *json, const struct model *model, style_set used)
{
    jw_array(json, "styles");
    for (size_t i = 0; i < model->style_count; i++) {
        jw_object(json, NULL);
        jw_string(json, "name", model->styles[i].name);
        jw_string(json, "color", model->styles[i].color);
        jw_bool(json, "inLegend", model->styles[i].in_legend);
        bool is_stall = i > 0 && i == model->setup.rules.stall_style;
        jw_bool(json, "isUsed", (used >> i & 1) || (is_stall && used));
        jw_bool(json, "isStall", is_stall);
        jw_end_object(json);
    }
    jw_end_array(json);
}

static void write_note(struct json_writer *json, enum model_note_kind kind, const char *text)
{
    jw_object(json, NULL);
    jw_bool(json, "isWarning", kind == MODEL_WARNING);
    jw_string(json, "text", text);
    jw_end_object(json);
}

/* Says why loading does not start or does not stop, if the reason is another tab. */
static void write_note_on_other_tabs(struct request *request)
{
    const struct held_view *held = request->held;
    const struct held_view *in_step = request->session->in_step;
    if (held->state != LOAD_RUNNING || held->model->cancelled)
        return;
    if (request->tab->wants_to_cancel)
        write_note(&request->json, MODEL_NOTE,
                   "Loading goes on for another tab that shows the same. To stop it, cancel there too.");
    else if (in_step && in_step != held)
        write_note(&request->json, MODEL_NOTE, "Another tab is loading. This one waits for its turn.");
}

static void write_note_on_baselines(struct json_writer *json, const tks_error *why_not_compared)
{
    if (why_not_compared->status == TKS_OK)
        return;
    char text[sizeof why_not_compared->message + 32];
    snprintf(text, sizeof text, "The baseline is ignored: %s", why_not_compared->message);
    write_note(json, MODEL_WARNING, text);
}

static void write_texts(struct request *request)
{
    struct json_writer *json = &request->json;
    const struct model *model = request->model;
    jw_string(json, "title", model->title);
    jw_array(json, "facts");
    for (size_t i = 0; i < model->facts.count; i++)
        jw_strings(json, NULL, (const char *[]){model->facts.items[i].name, model->facts.items[i].value}, 2);
    jw_end_array(json);
    jw_array(json, "notes");
    write_note_on_other_tabs(request);
    write_note_on_baselines(json, &request->held->why_not_compared);
    for (size_t i = 0; i < model->notes.count; i++)
        write_note(json, model->notes.items[i].kind, model->notes.items[i].text);
    jw_end_array(json);
}

static void write_panes(struct json_writer *json, const struct model *model)
{
    jw_array(json, "tables");
    for (const struct model_table *table = model->tables.items; table < model->tables.items + model->tables.count;
         table++) {
        jw_object(json, NULL);
        jw_string(json, "title", table->title);
        jw_array(json, "columns");
        for (size_t i = 0; i < table->column_count; i++) {
            jw_object(json, NULL);
            jw_string(json, "name", table->columns[i].name);
            jw_bool(json, "isNumber", table->columns[i].is_number);
            jw_end_object(json);
        }
        jw_end_array(json);
        jw_end_object(json);
    }
    jw_end_array(json);
    jw_bool(json, "hasProfile", model->has_profile);
    jw_array(json, "flames");
    for (size_t i = 0; i < model->flames.count; i++)
        jw_strings(json, NULL, (const char *[]){model->flames.items[i]->title, model->flames.items[i]->unit}, 2);
    jw_end_array(json);
    jw_bool(json, "hasFlows", model->flows.count > 0);
    jw_bool(json, "hasTileMap", model->tile_map.tiles.count > 0);
    jw_bool(json, "hasCode", model->setup.has_code);
    jw_u64(json, "codeRows", model->code_rows);
    static const char *const coverages[] = {"whole", "part", "samples"};
    jw_string(json, "coverage", coverages[model->coverage]);
}

/* `analyses` may be NULL. */
static void write_sections(struct json_writer *json, const struct family_analyses *analyses)
{
    bool has_overview = analyses && strcmp(analyses->sections->key, "overview") == 0;
    jw_bool(json, "hasOverview", has_overview);
    jw_array(json, "sections");
    for (size_t i = has_overview ? 1 : 0; analyses && analyses->sections[i].key; i++)
        jw_strings(json, NULL, (const char *[]){analyses->sections[i].key, analyses->sections[i].title}, 2);
    jw_end_array(json);
}

bool query_status(struct request *request)
{
    static const char *const states[] = {"loading", "done", "cancelled", "failed"};
    const struct query_session *session = request->session;
    const struct held_view *held = request->held;
    const struct model *model = request->model;
    struct json_writer *json = &request->json;
    struct extent all = {.end = model->least_end, .any = model->least_end > 0};
    for (size_t i = 0; i < model->tracks.count; i++)
        extend(&all, model->tracks.items[i]);
    jw_string(json, "path", session->path);
    jw_u64(json, "generation", held->generation);
    jw_u64(json, "revision", model->revision);
    jw_string(json, "state", states[held->state]);
    jw_string(json, "failure", held->state == LOAD_FAILED ? held->failure.message : "");
    jw_u64(json, "done", model->done);
    jw_u64(json, "total", model->total);
    jw_u64(json, "view", held->view);
    jw_strings(json, "views", (const char *const *)session->view_names, session->view_count);
    jw_bool(json, "isNaming", session->views_named < session->view_count);
    jw_bool(json, "isAnalysed", request->analysis != NULL);
    jw_bool(json, "hasBaseline", session->options.baseline_count > 0);
    jw_string(json, "unit", model->setup.unit == MODEL_CYCLES ? "cycles" : "ns");
    jw_i64(json, "start", all.start);
    jw_i64(json, "end", all.end);
    write_texts(request);
    write_styles(json, model, all.styles);
    write_panes(json, model);
    write_sections(json, session->analyses);
    survey_describe(session, json);
    return true;
}

/* Those that its items have, for the legend. */
static void write_track_styles(struct json_writer *json, const struct model_track *track)
{
    struct extent extent = {0};
    extend(&extent, track);
    jw_array(json, "styles");
    for (style_set left = extent.styles; left; left &= left - 1)
        jw_i64(json, NULL, __builtin_ctzll(left));
    jw_end_array(json);
}

bool query_tracks(struct request *request)
{
    static const char *const kinds[] = {"slices", "thin", "marks", "counter", "lane", "load", "signal"};
    struct json_writer *json = &request->json;
    jw_array(json, "tracks");
    for (size_t i = 0; i < request->model->tracks.count; i++) {
        const struct model_track *track = request->model->tracks.items[i];
        const struct series *first = model_series(track, 0);
        char text[100];
        jw_object(json, NULL);
        jw_u64(json, "id", track->id);
        jw_string(json, "kind", kinds[track->spec.kind]);
        jw_string(json, "name", track->spec.name);
        jw_string(json, "group", track->spec.group);
        snprintf(text, sizeof text, "%016llx", (unsigned long long)track->spec.order);
        jw_string(json, "order", text);
        jw_bool(json, "folded", track->spec.folded);
        jw_u64(json, "levels", track->levels.count);
        jw_u64(json, "subRows", MAX(first->stack_height, 1));
        jw_i64(json, "style", track->spec.style);
        write_track_styles(json, track);
        snprintf(text, sizeof text, "%.6g %s", (double)first->highest * track->spec.scale,
                 model_unit(track, first->highest));
        jw_string(json, "highest", track->spec.kind == MODEL_COUNTER ? text : "");
        jw_end_object(json);
    }
    jw_end_array(json);
    return true;
}
