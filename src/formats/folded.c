/* Folded stacks: "outer;inner WEIGHT", a line for each different stack, sorted. */
#include "base/map.h"
#include "base/text.h"
#include "family/export_format.h"
#include "family/stack_sink.h"

/* Past this the lines are written and counting starts anew. Readers add up lines with the same stack. */
enum { MAX_HELD_BYTES = 32 << 20, BYTES_PER_ENTRY = 96 };

struct folded {
    struct export_job *job;
    struct out line, frame; /* in the making */
    struct map weights;
    size_t held_bytes;
};

static void append_frame(struct folded *folded, const char *text)
{
    folded->frame.text.count = 0;
    out_text(&folded->frame, text);
    if (!export_has_memory(folded->job, out_string(&folded->frame)))
        return;
    char *frame = folded->frame.text.items;
    /* The format has no escapes. */
    for (char *separator = strchr(frame, ';'); separator; separator = strchr(separator, ';'))
        *separator = ',';
    if (folded->line.text.count > 0)
        out_char(&folded->line, ';');
    const char *trimmed = text_trim(frame);
    out_printable(&folded->line, trimmed[0] ? trimmed : "unnamed");
}

static int by_stack(const void *a, const void *b)
{
    return strcmp(((const struct map_entry *)a)->key, ((const struct map_entry *)b)->key);
}

static void write_lines(struct folded *folded)
{
    struct map_entry *entries = folded->weights.entries;
    size_t count = 0;
    for (size_t i = 0; i < folded->weights.capacity; i++)
        if (entries[i].key && entries[i].value)
            entries[count++] = entries[i];
    array_sort(entries, count, sizeof *entries, by_stack);
    for (size_t i = 0; i < count && export_ok(folded->job); i++) {
        out_text(folded->job->out, entries[i].key);
        out_char(folded->job->out, ' ');
        out_u64(folded->job->out, *(const uint64_t *)entries[i].value);
        out_char(folded->job->out, '\n');
    }
    map_free(&folded->weights);
    folded->held_bytes = 0;
}

/* flamegraph.pl would take the end of "conv 2" for a second weight. */
static void guard_last_word(char *line)
{
    char *space = strrchr(line, ' ');
    if (!space)
        return;
    const char *word = space + 1;
    if (strspn(word, "0123456789.") == strlen(word))
        *space = '_';
}

/* The sum for the line in the making; NULL when memory runs out. */
static uint64_t *weight_of_line(struct folded *folded)
{
    if (!out_string(&folded->line))
        return NULL;
    guard_last_word(folded->line.text.items);
    struct map_entry *entry = map_put(&folded->weights, folded->line.text.items, folded->line.text.count);
    if (!entry)
        return NULL;
    if (!entry->value) {
        entry->value = arena_alloc(&folded->weights.keys, sizeof(uint64_t));
        folded->held_bytes += entry->key_size + BYTES_PER_ENTRY;
    }
    return entry->value;
}

static void add_stack(void *user, const char *frames, size_t count, uint64_t weight)
{
    struct folded *folded = user;
    folded->line.text.count = 0;
    for (size_t i = 0; i < count; i++) {
        append_frame(folded, frames);
        frames += strlen(frames) + 1;
    }
    uint64_t *sum = weight_of_line(folded);
    if (!sum) {
        fail_memory(&folded->job->failure);
        return;
    }
    *sum += weight;
    if (folded->held_bytes > MAX_HELD_BYTES)
        write_lines(folded);
}

static void write_folded(struct export_job *job)
{
    struct folded folded = {.job = job};
    stacks_write(job, add_stack, &folded);
    write_lines(&folded);
    out_free(&folded.line);
    out_free(&folded.frame);
}

const struct export_format folded_format = {
    .number = TKS_EXPORT_FOLDED,
    .name = "folded",
    .summary = "stacks for speedscope and flamegraph.pl",
    .source = EXPORT_FROM_STACKS,
    .output = EXPORT_TO_STREAM,
    .write = write_folded,
};
