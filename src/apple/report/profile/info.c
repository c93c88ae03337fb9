/* What a run of Instruments holds. It reads every table, so that any damage shows. */
#include "apple/analysis/figures.h"
#include "apple/instruments/items.h"
#include "apple/report/profile/reports.h"
#include "base/text.h"

/* For each table. NULL when memory runs out. */
static const uint64_t *count_rows(struct activity *activity)
{
    struct recording *recording = activity->recording;
    uint64_t *counts = arena_alloc(&activity->arena, (recording->tables.count + 1) * sizeof *counts);
    for (size_t i = 0; counts && i < recording->tables.count; i++) {
        const struct recorded_table *table = recording->tables.items[i];
        if (table == table_of_samples(recording)) {
            counts[i] = activity->profile.samples.count;
            continue;
        }
        struct rows rows;
        for (rows_open(&rows, recording, table); rows_next(&rows);)
            counts[i]++;
        rows_close(&rows);
    }
    return counts;
}

/* What the column's cells are in the CSV of `dump`. */
static const char *values_of(const struct recording *recording, const struct column *column)
{
    switch (column->type.form) {
    case TYPE_UNKNOWN:
        return recording->bundle->is_xml ? "text" : "integer";
    case TYPE_NUMBER:
    case TYPE_TIME:
    case TYPE_THREAD:
        return "integer";
    case TYPE_WORD:
    case TYPE_ADDRESS:
        return "address";
    case TYPE_FIXED_POINT:
        return "real";
    default:
        return "text";
    }
}

static const char *decoding_of(const struct recording *recording, const struct column *column)
{
    if (recording->bundle->is_xml)
        return "known";
    if (column->type.form == TYPE_UNKNOWN)
        return "none";
    return column->type.is_guessed ? "guessed" : "known";
}

static void write_table(struct json_writer *json, const struct recording *recording, const struct recorded_table *table,
                        uint64_t row_count)
{
    jw_object(json, NULL);
    jw_string(json, "name", table->name);
    jw_u64(json, "rows", row_count);
    jw_array(json, "columns");
    for (size_t i = 0; i < table->columns.count; i++) {
        jw_object(json, NULL);
        jw_string(json, "name", table->columns.items[i].name);
        jw_string(json, "type", table->columns.items[i].type_name);
        jw_string(json, "decoding", decoding_of(recording, &table->columns.items[i]));
        jw_string(json, "values", values_of(recording, &table->columns.items[i]));
        jw_end_object(json);
    }
    jw_end_array(json);
    jw_end_object(json);
}

static void write_json(struct out *out, const struct activity *activity, const uint64_t *counts)
{
    const struct recording *recording = activity->recording;
    const struct run_facts *facts = &recording->facts;
    struct json_writer json = {.out = out, .indented_levels = 2};
    jw_object(&json, NULL);
    write_activity_head(&json, activity);
    jw_u64(&json, "named_weight", named_weight(&activity->profile));
    jw_array(&json, "runs");
    for (size_t i = 0; i < recording->runs.count; i++)
        jw_u64(&json, NULL, recording->runs.items[i]);
    jw_end_array(&json);
    jw_string(&json, "instruments_version", facts->instruments_version);
    jw_string(&json, "template", facts->template_name);
    jw_string(&json, "model", facts->model);
    jw_string(&json, "system", facts->system);
    jw_string(&json, "start_time", facts->start_time ? kdebug_date_text(facts->start_time / 1000, 0).text : NULL);
    write_process_members(&json, facts->target);
    jw_array(&json, "tables");
    for (size_t i = 0; i < recording->tables.count; i++)
        write_table(&json, recording, recording->tables.items[i], counts[i]);
    jw_end_array(&json);
    jw_end_object(&json);
    out_char(out, '\n');
}

/* Takes NULL. */
static void add_fact(struct page *page, const char *name, const char *value)
{
    if (value)
        page_add(page, PAGE_CODE, "%-12s %s", name, value);
}

static void add_facts(struct page *page, const struct activity *activity)
{
    const struct recording *recording = activity->recording;
    const struct run_facts *facts = &recording->facts;
    const struct apple_profile *profile = &activity->profile;
    add_fact(page, "Instruments", facts->instruments_version);
    add_fact(page, "template", facts->template_name);
    add_fact(page, "machine", facts->model);
    add_fact(page, "system", facts->system);
    add_fact(page, "target", facts->target ? facts->target->label : NULL);
    add_fact(page, "start", facts->start_time ? kdebug_date_text(facts->start_time / 1000, 0).text : NULL);
    add_fact(page, "length", activity->duration ? page_duration(page, activity->duration) : NULL);
    if (profile->samples.count > 0)
        add_fact(page, "samples",
                 page_format(page, "%s, worth %s, in %s thread%s; %s in functions with a name",
                             page_number(page, (int64_t)profile->samples.count),
                             page_weight(page, profile->unit, profile->weight),
                             page_number(page, (int64_t)profile->threads.count), profile->threads.count == 1 ? "" : "s",
                             page_share(page, named_weight(profile), profile->weight)));
    const char *runs = "";
    for (size_t i = 0; i < MIN(recording->runs.count, 100); i++)
        runs = page_format(page, "%s%s%u", runs, i > 0 ? ", " : "", (unsigned)recording->runs.items[i]);
    if (recording->runs.count > 1)
        add_fact(page, "runs", page_format(page, "%s; --run N reads another", runs));
}

static const char *columns_in_doubt(struct page *page, const struct recording *recording,
                                    const struct recorded_table *table)
{
    const char *list = "";
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        const char *decoding = decoding_of(recording, column);
        if (!text_equal(decoding, "known"))
            list = page_format(page, "%s%s%s (%s)", list, list[0] ? ", " : "", column->name,
                               column->type.is_guessed ? "a guess" : "not decoded");
    }
    return list;
}

static void add_page(struct page *page, const struct activity *activity, const uint64_t *counts)
{
    const struct recording *recording = activity->recording;
    page_add(page, PAGE_TITLE, "%s: %s", page_title_of(page, activity),
             recording->bundle->is_xml ? "XML of xctrace" : "Instruments bundle");
    add_facts(page, activity);
    page_profile_caveats(page, activity);
    page_add(page, PAGE_HEADING, "Tables");
    page_table(page, "rll", "Rows\tTable\tColumns in doubt");
    size_t empty = 0;
    for (size_t i = 0; i < recording->tables.count; i++) {
        const struct recorded_table *table = recording->tables.items[i];
        empty += counts[i] == 0;
        if (counts[i] > 0)
            page_add(page, PAGE_ROW, "%s\t%s\t%s", page_number(page, (int64_t)counts[i]), table->name,
                     columns_in_doubt(page, recording, table));
    }
    if (empty > 0)
        page_add(page, PAGE_TEXT, "and %zu without rows", empty);
}

bool recording_info(tks_trace *trace, const struct report_request *request, struct report_sink *sink, tks_error *error)
{
    struct activity *activity = activity_read(trace->state, 0, ONLY_THE_PROFILE, error);
    if (!activity)
        return false;
    const uint64_t *counts = count_rows(activity);
    bool ok = counts ? error_hand_over(&activity->source->error, error) == TKS_OK : fail_memory(error);
    if (ok && request->format == REPORT_JSON) {
        write_json(sink->out, activity, counts);
    } else if (ok) {
        struct page page = {0};
        add_page(&page, activity, counts);
        ok = report_give_page(sink, &page, error);
    }
    activity_free(activity);
    return ok;
}
