#include "support/fuzz.h"

#include "base/bytes.h"
#include "base/text.h"
#include "family/viewer.h"
#include "model/row_details.h"

#include <stdio.h>
#include <unistd.h>

#define SEPARATOR "\n--8<--\n"

/* Enough to reach the code, and few enough to keep a run short. */
enum { MOST_ASKED = 64 };

void fuzz_abort(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    abort();
}

void fuzz_save(const char *name, const uint8_t *data, size_t size)
{
    FILE *file = fopen(name, "wb");
    FUZZ_REQUIRE(file && (size == 0 || fwrite(data, size, 1, file) == 1) && fclose(file) == 0);
}

static size_t part_size(const uint8_t *data, size_t size)
{
    for (size_t at = 0; at + strlen(SEPARATOR) <= size; at++)
        if (load64(data + at) == load64((const uint8_t *)SEPARATOR))
            return at;
    return size;
}

void fuzz_save_parts(const uint8_t *data, size_t size, const char *const *names)
{
    for (size_t at = 0; *names; names++) {
        if (at > size) {
            unlink(*names);
            continue;
        }
        size_t length = part_size(data + at, size - at);
        fuzz_save(*names, data + at, length);
        at += length + strlen(SEPARATOR);
    }
}

bool fuzz_write(void *user, const char *bytes, size_t length)
{
    (void)user;
    /* A piece may end inside a character, so only ASCII is judged. */
    for (const char *at = bytes; at < bytes + length; at++)
        FUZZ_REQUIRE(((unsigned char)*at >= ' ' && *at != 0x7f) || *at == '\n' || *at == '\t');
    return true;
}

void fuzz_check_text(const char *text)
{
    for (size_t left = text ? strlen(text) : 0, step; left > 0; text += step, left -= step) {
        step = text_printable_length(text, left);
        FUZZ_REQUIRE(step > 0);
    }
}

void fuzz_warning(void *user, const tks_warning *warning)
{
    (void)user;
    fuzz_check_text(warning->message);
}

static void ask_tooltips(const struct model *model, const struct model_track *track)
{
    for (size_t level = 0; model->setup.describe && level < track->levels.count; level++) {
        const struct series *series = model_series(track, level);
        for (uint64_t i = 0; i < MIN(series->count, MOST_ASKED); i++) {
            struct model_item item = series_item(series, i);
            struct model_details details = {0};
            model->setup.describe(model->setup.context, track, level, &item, &details);
            free(details.facts.items);
            arena_free(&details.arena);
        }
    }
}

static void ask_cells(const struct model_table *table)
{
    for (size_t row = 0; row < MIN(table->row_count, MOST_ASKED); row++) {
        struct out text = {0};
        for (size_t column = 0; column < table->column_count; column++)
            table->cell(table->context, row, column, &text);
        struct model_row_details details = model_describe_row(table, row);
        model_free_row_details(&details);
        out_free(&text);
    }
}

void fuzz_load(tks_trace *trace)
{
    size_t view = 0;
    if (trace->family->viewer->count_views)
        trace->family->viewer->count_views(trace->state, &view);
    struct model *model = model_new();
    FUZZ_REQUIRE(model);
    trace->family->viewer->load(trace->state, view, model, &(tks_error){0});
    model_finish(model);
    for (size_t i = 0; i < model->tracks.count; i++)
        ask_tooltips(model, model->tracks.items[i]);
    for (size_t i = 0; i < model->tables.count; i++)
        ask_cells(&model->tables.items[i]);
    model_free(model);
}
