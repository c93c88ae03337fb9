#include "base/text.h"
#include "model/change.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_NOTES = 200, MAX_TEXT_BYTES = 4096 };

const char *model_keep_text(struct model *model, const char *text)
{
    char *copy = arena_string(&model->arena, text ? text : "");
    if (copy)
        text_clean(copy, strlen(copy));
    else
        model->out_of_memory = true;
    return copy ? copy : "";
}

struct model *model_new(void)
{
    struct model *model = malloc(sizeof *model);
    if (!model)
        return NULL;
    *model = (struct model){.lock = PTHREAD_MUTEX_INITIALIZER, .title = ""};
    model_label(model, "");
    if (!model->out_of_memory)
        return model;
    model_free(model);
    return NULL;
}

void model_free(struct model *model)
{
    if (!model)
        return;
    if (model->setup.free_context)
        model->setup.free_context(model->setup.context);
    for (size_t i = 0; i < model->tracks.count; i++)
        model_free_track(model->tracks.items[i]);
    for (size_t i = 0; i < model->flames.count; i++) {
        free(model->flames.items[i]->nodes.items);
        map_free(&model->flames.items[i]->children);
    }
    void *const lists[] = {model->facts.items,         model->notes.items,      model->tracks.items,
                           model->labels.items,        model->flows.items,      model->tables.items,
                           model->flames.items,        model->code_files.items, model->totals.items,
                           model->tile_map.tiles.items};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
    map_free(&model->labels_by_text);
    arena_free(&model->arena);
    slab_free(&model->slab);
    pthread_mutex_destroy(&model->lock);
    free(model);
}

void model_set_up(struct model *model, struct model_setup setup)
{
    begin_change(model);
    const char **files = arena_alloc(&model->arena, setup.file_count * sizeof *files);
    bool ok = files != NULL;
    for (size_t i = 0; ok && i < setup.file_count; i++)
        ok = (files[i] = arena_string(&model->arena, setup.files[i])) != NULL;
    model->setup = setup;
    model->setup.files = files;
    model->setup.file_count = ok ? setup.file_count : 0;
    end_change(model, ok);
}

bool model_progress(struct model *model, uint64_t done, uint64_t total)
{
    begin_change(model);
    model->done = done;
    model->total = total;
    end_change(model, true);
    return !model->cancelled && !model->out_of_memory;
}

void model_set_family_view(struct model *model, const void *view, bool has_profile)
{
    begin_change(model);
    model->family_view = view;
    model->has_profile = has_profile;
    end_change(model, true);
}

void model_extend_timeline(struct model *model, int64_t end)
{
    begin_change(model);
    model->least_end = end;
    end_change(model, true);
}

void model_set_title(struct model *model, const char *title)
{
    begin_change(model);
    model->title = model_keep_text(model, title);
    end_change(model, true);
}

void model_set_coverage(struct model *model, enum model_coverage coverage)
{
    begin_change(model);
    model->coverage = coverage;
    end_change(model, true);
}

#define FORMAT_INTO(text, format)                                                                                      \
    do {                                                                                                               \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        vsnprintf(text, sizeof(text), format, arguments);                                                              \
        va_end(arguments);                                                                                             \
    } while (0)

void model_fact(struct model *model, const char *name, const char *format, ...)
{
    char text[MAX_TEXT_BYTES];
    FORMAT_INTO(text, format);
    begin_change(model);
    end_change(model, ARRAY_PUSH(&model->facts,
                                 (struct model_fact){model_keep_text(model, name), model_keep_text(model, text)}));
}

void model_note(struct model *model, enum model_note_kind kind, const char *format, ...)
{
    char text[MAX_TEXT_BYTES];
    FORMAT_INTO(text, format);
    begin_change(model);
    bool is_new = model->notes.count <= MAX_NOTES;
    for (size_t i = 0; is_new && i < model->notes.count; i++)
        is_new = !text_equal(model->notes.items[i].text, text);
    const char *shown = model->notes.count == MAX_NOTES ? "Further warnings are left out." : text;
    end_change(model, !is_new || ARRAY_PUSH(&model->notes, (struct model_note){kind, model_keep_text(model, shown)}));
}

void model_first_note(struct model *model, const char *format, ...)
{
    char text[MAX_TEXT_BYTES];
    FORMAT_INTO(text, format);
    begin_change(model);
    struct model_note note = {MODEL_NOTE, model_keep_text(model, text)};
    bool ok = ARRAY_PUSH(&model->notes, note);
    if (ok) {
        memmove(model->notes.items + 1, model->notes.items, (model->notes.count - 1) * sizeof note);
        model->notes.items[0] = note;
    }
    end_change(model, ok);
}

void model_detail(struct model_details *details, const char *name, const char *format, ...)
{
    char text[MAX_TEXT_BYTES];
    FORMAT_INTO(text, format);
    struct model_fact fact = {arena_string(&details->arena, name), arena_string(&details->arena, text)};
    details->arena.failed |= fact.name && fact.value && !ARRAY_PUSH(&details->facts, fact);
}

int64_t model_style(struct model *model, const char *name, const char *color, bool in_legend)
{
    begin_change(model);
    size_t style = 0;
    while (style < model->style_count && style + 1 < MODEL_MAX_STYLES && !text_equal(model->styles[style].name, name))
        style++;
    if (style == model->style_count)
        model->styles[model->style_count++] = (struct model_style){name, color, in_legend};
    end_change(model, true);
    return (int64_t)style;
}

int64_t model_style_for(struct model *model, uint64_t number)
{
    static const char *const wheel[][2] = {
        {"colour 1", "#5b8fd6"}, {"colour 2", "#d98e48"},  {"colour 3", "#5fae7b"},  {"colour 4", "#c6707f"},
        {"colour 5", "#9583cf"}, {"colour 6", "#b3a545"},  {"colour 7", "#4fa9b8"},  {"colour 8", "#c07cb8"},
        {"colour 9", "#8aa653"}, {"colour 10", "#b98a6b"}, {"colour 11", "#7f93b2"}, {"colour 12", "#d4796a"},
    };
    return model_style(model, wheel[number % COUNT_OF(wheel)][0], wheel[number % COUNT_OF(wheel)][1], false);
}

int64_t model_label(struct model *model, const char *text)
{
    begin_change(model);
    struct map_entry *entry = map_put(&model->labels_by_text, text, strlen(text));
    int64_t next = (int64_t)model->labels.count;
    if (entry && !entry->value &&
        ARRAY_PUSH(&model->labels, (struct model_label){.text = model_keep_text(model, text)}))
        entry->value = arena_copy(&model->arena, &next, sizeof next);
    const int64_t *label = entry ? entry->value : NULL;
    end_change(model, label != NULL);
    return label ? *label : 0;
}

int64_t model_add_code(struct model *model, const tks_gpu_instruction *instructions, size_t count)
{
    begin_change(model);
    size_t first = model->labels.count;
    bool ok = ARRAY_RESERVE(&model->labels, first + count);
    for (size_t i = 0; ok && i < count; i++)
        model->labels.items[model->labels.count++] = (struct model_label){instructions[i].text, &instructions[i], {0}};
    model->code_rows += ok ? count : 0;
    end_change(model, ok);
    return (int64_t)first;
}

void model_rename_label(struct model *model, int64_t label, const char *text)
{
    begin_change(model);
    model->labels.items[label].text = model_keep_text(model, text);
    end_change(model, true);
}

void model_add_code_file(struct model *model, const char *path)
{
    begin_change(model);
    end_change(model, ARRAY_PUSH(&model->code_files, model_keep_text(model, path)));
}

void model_add_totals(struct model *model, int64_t label, tks_gpu_totals totals)
{
    begin_change(model);
    end_change(model, !model->out_of_memory && ARRAY_PUSH(&model->totals, (struct model_totals){label, totals}));
}

struct model_track *model_add_track(struct model *model, struct model_track_spec spec)
{
    begin_change(model);
    spec.name = model_keep_text(model, spec.name);
    spec.group = model_keep_text(model, spec.group);
    spec.unit = model_keep_text(model, spec.unit);
    spec.scale = spec.scale != 0 ? spec.scale : 1;
    struct model_track added = {.model = model, .spec = spec, .id = model->tracks.count};
    struct model_track *track = arena_copy(&model->arena, &added, sizeof added);
    bool ok = track && ARRAY_PUSH(&model->tracks, track);
    end_change(model, ok);
    return ok ? track : NULL;
}

void model_shift_track(struct model_track *track, int64_t shift)
{
    begin_change(track->model);
    track->shift = shift;
    end_change(track->model, true);
}

static int by_departure(const void *left, const void *right)
{
    return COMPARE(((const struct model_flow *)left)->from_time, ((const struct model_flow *)right)->from_time);
}

void model_finish(struct model *model)
{
    for (size_t i = 0; i < model->tracks.count; i++)
        model_finish_track(model->tracks.items[i]);
    begin_change(model);
    ARRAY_SORT(&model->flows, by_departure);
    model->flows_sorted = true;
    end_change(model, true);
}

void model_add_flow(struct model *model, struct model_flow flow)
{
    begin_change(model);
    model->longest_flow = MAX(model->longest_flow, flow.to_time - flow.from_time);
    end_change(model, flow.from_track && flow.to_track && ARRAY_PUSH(&model->flows, flow));
}

void model_add_table(struct model *model, struct model_table table)
{
    begin_change(model);
    table.title = model_keep_text(model, table.title);
    end_change(model, ARRAY_PUSH(&model->tables, table));
}
