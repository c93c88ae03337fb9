#include "family/timeline_sink.h"

#include <string.h>

enum { MAX_LEVELS = 64 };

void timeline_write(struct export_job *job, const struct timeline_writer *writer, void *user)
{
    struct timeline_sink sink = {.job = job, .writer = writer, .user = user};
    job->trace->family->walk_timeline(&sink);
    map_free(&sink.text_numbers);
    out_free(&sink.text_key);
}

uint64_t timeline_add_track(struct timeline_sink *sink, struct timeline_track track)
{
    if (!track.id)
        track.id = ++sink->track_count;
    if (sink->writer->track)
        sink->writer->track(sink->user, &track);
    return track.id;
}

/* NULL when memory runs out. */
static struct map_entry *entry_of(struct timeline_sink *sink, const struct timeline_text *text)
{
    struct out *key = &sink->text_key;
    const int64_t numbers[] = {text->kind, text->line};
    key->text.count = 0;
    out_bytes(key, numbers, sizeof numbers);
    out_bytes(key, text->text, strlen(text->text) + 1);
    if (text->function)
        out_text(key, text->function);
    return key->failed ? NULL : map_put(&sink->text_numbers, key->text.items, key->text.count);
}

/* 0 when memory runs out. */
static uint32_t number_of(struct timeline_sink *sink, struct timeline_text text)
{
    struct map_entry *entry = entry_of(sink, &text);
    if (entry && entry->value)
        return *(const uint32_t *)entry->value;
    uint32_t number = (uint32_t)sink->text_numbers.count;
    if (entry)
        entry->value = arena_copy(&sink->text_numbers.keys, &number, sizeof number);
    if (!entry || !entry->value) {
        fail_memory(&sink->job->failure);
        return 0;
    }
    if (sink->writer->text)
        sink->writer->text(sink->user, number, &text);
    return number;
}

uint32_t timeline_name(struct timeline_sink *sink, const char *text)
{
    return number_of(sink, (struct timeline_text){.kind = TIMELINE_NAME, .text = text});
}

uint32_t timeline_category(struct timeline_sink *sink, const char *text)
{
    return number_of(sink, (struct timeline_text){.kind = TIMELINE_CATEGORY, .text = text});
}

uint32_t timeline_key(struct timeline_sink *sink, const char *text)
{
    return number_of(sink, (struct timeline_text){.kind = TIMELINE_KEY, .text = text});
}

uint32_t timeline_source(struct timeline_sink *sink, const char *file, int64_t line, const char *function)
{
    return number_of(sink, (struct timeline_text){TIMELINE_SOURCE, file, line, function});
}

/* The first track of the row that is free from `start` on; 0 when memory runs out. */
static uint64_t take_track(struct timeline_sink *sink, struct timeline_row *row, int64_t start, int64_t end)
{
    size_t level = 0;
    while (level < row->levels.count && row->levels.items[level].busy_until > start)
        level++;
    /* Only times that run backwards need so many. Leaving those tracks behind keeps the search short. */
    if (level == MAX_LEVELS) {
        row->levels.count = 0;
        level = 0;
    }
    if (level == row->levels.count) {
        struct timeline_level added = {.track = timeline_add_track(sink, row->track)};
        if (!export_has_memory(sink->job, ARRAY_PUSH(&row->levels, added)))
            return 0;
    }
    row->levels.items[level].busy_until = end;
    return row->levels.items[level].track;
}

void timeline_slice(struct timeline_sink *sink, struct timeline_row *row, int64_t start, int64_t end,
                    const struct timeline_event *event)
{
    start = MAX(start, 0);
    end = MAX(end, start);
    uint64_t track = take_track(sink, row, start, end);
    if (track && sink->writer->slice)
        sink->writer->slice(sink->user, track, start, end, event);
}

void timeline_instant(struct timeline_sink *sink, struct timeline_row *row, int64_t time,
                      const struct timeline_event *event)
{
    time = MAX(time, 0);
    uint64_t track = take_track(sink, row, time, time);
    if (track && sink->writer->instant)
        sink->writer->instant(sink->user, track, time, event);
}

void timeline_count(struct timeline_sink *sink, uint64_t track, int64_t time, int64_t value)
{
    if (sink->writer->count)
        sink->writer->count(sink->user, track, MAX(time, 0), value);
}

void timeline_measure(struct timeline_sink *sink, uint64_t track, int64_t time, double value)
{
    if (sink->writer->measure)
        sink->writer->measure(sink->user, track, MAX(time, 0), value);
}

void timeline_row_free(struct timeline_row *row)
{
    free(row->levels.items);
    *row = (struct timeline_row){0};
}
