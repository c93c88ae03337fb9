#include "formats/folded.h"

#include "base/text.h"

/* Past this the lines are written and counting starts anew. Readers add up lines with the same stack. */
enum { MAX_HELD_BYTES = 32 << 20, BYTES_PER_ENTRY = 96 };

void folded_begin(struct folded *folded, bool synthetic)
{
    folded->stack.text.count = 0;
    if (synthetic)
        folded_frame(folded, "synthetic");
}

void folded_frame(struct folded *folded, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    folded->frame.text.count = 0;
    out_format_list(&folded->frame, format, arguments);
    va_end(arguments);
    if (!export_has_memory(folded->job, out_string(&folded->frame)))
        return;
    char *frame = folded->frame.text.items;
    /* The format has no escapes. */
    for (char *separator = frame; (separator = strchr(separator, ';'));)
        *separator = ',';
    if (folded->stack.text.count > 0)
        out_char(&folded->stack, ';');
    const char *trimmed = text_trim(frame);
    out_printable(&folded->stack, trimmed[0] ? trimmed : "unnamed");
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
static void guard_last_word(struct out *stack)
{
    char *space = out_string(stack) ? strrchr(stack->text.items, ' ') : NULL;
    if (space && !space[1 + strspn(space + 1, "0123456789.")])
        *space = '_';
}

bool folded_end(struct folded *folded, int64_t weight)
{
    if (weight <= 0)
        return export_ok(folded->job);
    guard_last_word(&folded->stack);
    const char *stack = out_string(&folded->stack);
    struct map_entry *entry = stack ? map_put(&folded->weights, stack, folded->stack.text.count) : NULL;
    if (entry && !entry->value) {
        entry->value = arena_alloc(&folded->weights.keys, sizeof(uint64_t));
        folded->held_bytes += entry->key_size + BYTES_PER_ENTRY;
    }
    if (!entry || !entry->value)
        return fail_memory(&folded->job->failure);
    *(uint64_t *)entry->value += (uint64_t)weight;
    folded->has_lines = true;
    if (folded->held_bytes > MAX_HELD_BYTES)
        write_lines(folded);
    return export_ok(folded->job);
}

bool folded_finish(struct folded *folded, const char *why_empty)
{
    struct export_job *job = folded->job;
    write_lines(folded);
    out_free(&folded->stack);
    out_free(&folded->frame);
    return export_ok(job) &&
           (folded->has_lines || fail(&job->failure, TKS_ERROR_INPUT, "there are no stacks to write: %s",
                                      export_has_range(job) ? "none lies in this range" : why_empty));
}
