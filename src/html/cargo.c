#include "html/cargo.h"

#include "base/text.h"
#include "family/browser_limits.h"

#include <stdio.h>

void cargo_free(struct cargo *cargo)
{
    free((void *)cargo->flags.items);
    free(cargo->files.items);
    free(cargo->markers.items);
    free((void *)cargo->notes.items);
    map_free(&cargo->places);
    arena_free(&cargo->arena);
}

/* Gives the input copies of all that it points to. A failure shows in the arena. */
static void detach_input(struct arena *arena, struct input *input)
{
    input->name = arena_string(arena, input->name ? input->name : "");
    if (input->path) {
        input->path = arena_string(arena, input->path);
    } else if (input->packed) {
        struct input *packed = arena_copy(arena, input->packed, sizeof *packed);
        if (packed)
            detach_input(arena, packed);
        input->packed = packed;
    } else if (input->size > 0) {
        input->memory = arena_copy(arena, input->memory + input->offset, (size_t)input->size);
        input->offset = 0;
    }
}

bool cargo_keep_content(struct cargo *cargo, struct input content, struct cargo_file *file, tks_error *error)
{
    struct input_reader reader;
    if (!input_open(&reader, content, error))
        return false;
    *file = (struct cargo_file){.content = content, .size = reader.size};
    input_close(&reader);
    detach_input(&cargo->arena, &file->content);
    return !cargo->arena.failed || fail_memory(error);
}

bool cargo_check_room(const struct cargo *cargo, uint64_t bytes, tks_error *error)
{
    if (bytes <= BROWSER_MAX_BYTES - cargo->bytes)
        return true;
    uint64_t total = cargo->bytes + MIN(bytes, UINT64_MAX - cargo->bytes);
    return fail(error, TKS_ERROR_INPUT,
                "the trace is too large for a browser: its files have %s or more, and a page can carry %s. %s",
                size_text_of(total).text, size_text_of(BROWSER_MAX_BYTES).text, WAYS_ROUND_SIZE);
}

struct measurement {
    const struct cargo *cargo;
    uint64_t bytes;
    tks_error failure;
};

static bool count_bytes(void *user, const char *bytes, size_t length)
{
    (void)bytes;
    struct measurement *measurement = user;
    measurement->bytes += length;
    return cargo_check_room(measurement->cargo, measurement->bytes, &measurement->failure);
}

bool cargo_measure_made(const struct cargo *cargo, struct file_maker maker, uint64_t other_bytes,
                        struct cargo_file *file, tks_error *error)
{
    if (!cargo_check_room(cargo, other_bytes + maker.least_bytes, error))
        return false;
    struct measurement measurement = {.cargo = cargo, .bytes = other_bytes};
    struct out out = {.write = count_bytes, .user = &measurement};
    maker.make(maker.context, &out, &measurement.failure);
    out_close(&out, &measurement.failure);
    *file = (struct cargo_file){.maker = maker, .size = measurement.bytes - other_bytes};
    return error_hand_over(&measurement.failure, error) == TKS_OK;
}

bool cargo_add_file(struct cargo *cargo, struct cargo_file file, tks_error *error)
{
    struct map_entry *entry = map_put(&cargo->places, file.place, strlen(file.place));
    if (!entry)
        return fail_memory(error);
    if (entry->value)
        return true;
    entry->value = cargo;
    if (!cargo_check_room(cargo, file.size, error))
        return false;
    cargo->bytes += file.size;
    return ARRAY_PUSH(&cargo->files, file) || fail_memory(error);
}

static bool add_text(struct cargo *cargo, text_list *list, const char *text, tks_error *error)
{
    const char *copy = arena_string(&cargo->arena, text);
    return (copy && ARRAY_PUSH(list, copy)) || fail_memory(error);
}

bool cargo_add_flag_word(struct cargo *cargo, const char *word, tks_error *error)
{
    return add_text(cargo, &cargo->flags, word, error);
}

bool cargo_add_note(struct cargo *cargo, tks_error *error, const char *format, ...)
{
    char sentence[2048];
    va_list arguments;
    va_start(arguments, format);
    text_format_clean(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < cargo->notes.count; i++)
        if (text_equal(cargo->notes.items[i], sentence))
            return true;
    return add_text(cargo, &cargo->notes, sentence, error);
}

struct size_text size_text_of(uint64_t bytes)
{
    struct size_text size;
    if (bytes < 1000000)
        snprintf(size.text, sizeof size.text, "%u kB", (unsigned)(bytes + 999) / 1000);
    else if (bytes < 1000000000)
        snprintf(size.text, sizeof size.text, "%.1f MB", (double)bytes / 1e6);
    else
        snprintf(size.text, sizeof size.text, "%.1f GB", (double)bytes / 1e9);
    return size;
}
