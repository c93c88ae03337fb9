#include "gpu/capture/inventory.h"

#include "base/bytes.h"

#include <string.h>

bool att_inventory_add(struct att_inventory *inventory, struct att_file file)
{
    att_files *const lists[] = {[ATT_STREAM_FILE] = &inventory->streams,       [ATT_OBJECT_FILE] = &inventory->objects,
                                [ATT_RESULTS_DB] = &inventory->results,        [ATT_RESULTS_JSON] = &inventory->results,
                                [ATT_PC_SAMPLES_CSV] = &inventory->pc_samples, [ATT_STATS_CSV] = &inventory->stats};
    att_files *list = file.name.kind < COUNT_OF(lists) ? lists[file.name.kind] : &inventory->decoded_parts;
    if (file.name.engine > ATT_MAX_ENGINE)
        warn(&inventory->warnings, "TOO_MANY", "%s names an engine above the limit of %d, and shows as that",
             file.input.name, ATT_MAX_ENGINE);
    file.name.engine = MIN(file.name.engine, ATT_MAX_ENGINE);
    file.prefix = arena_text(&inventory->arena, path_name(file.input.name), file.name.prefix_length);
    return file.prefix && ARRAY_PUSH(list, file);
}

void att_capture_free(struct att_capture *capture)
{
    free(capture->engines.items);
    warnings_free(&capture->warnings);
    if (capture->answers)
        att_answers_free(capture->answers);
}

void att_inventory_free(struct att_inventory *inventory)
{
    for (size_t i = 0; i < inventory->captures.count; i++)
        att_capture_free(&inventory->captures.items[i]);
    free(inventory->captures.items);
    free(inventory->streams.items);
    free(inventory->decoded_parts.items);
    free(inventory->stats.items);
    free(inventory->objects.items);
    free(inventory->results.items);
    free(inventory->pc_samples.items);
    for (size_t i = 0; i < inventory->containers.count; i++)
        att_container_free(inventory->containers.items[i]);
    free(inventory->containers.items);
    warnings_free(&inventory->warnings);
    arena_free(&inventory->arena);
}

uint64_t att_header_word(const struct att_file *stream, const uint8_t *start)
{
    return stream->contained && stream->contained->made_header ? stream->contained->made_header : load64(start);
}

const struct att_container_stream *att_capture_contained(const struct att_capture *capture)
{
    bool has_stream = capture->info.form == TKS_GPU_RAW && capture->engines.count > 0;
    return has_stream ? capture->engines.items[0].files->contained : NULL;
}

bool att_folders_are_nested(const char *a, const char *b)
{
    size_t a_length = strlen(a), b_length = strlen(b), shorter = MIN(a_length, b_length);
    return strncmp(a, b, shorter) == 0 && (a_length == b_length || (a_length > b_length ? a : b)[shorter] == '/');
}

const struct att_file *att_capture_part(const struct att_capture *capture, enum att_file_kind kind)
{
    for (size_t i = 0; i < capture->file_count; i++)
        if (capture->files[i].name.kind == kind)
            return &capture->files[i];
    return NULL;
}
