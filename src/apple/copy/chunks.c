/* Writes a version 3 file anew, with zeros in place of all that the viewer does not read. That includes the IOKit
 * registry, which has the device's serial number. Every chunk keeps its header and its place. */
#include "apple/copy/copying.h"
#include "base/text.h"
#include "text/json_write.h"

/* A source with a reader of its own, since a compressed member of an archive cannot go back cheaply. */
struct file_source {
    struct input_reader reader;
    struct kdebug_source source;
};

struct rewriting {
    struct out *out;
    struct file_source bytes; /* is where the output is */
    struct file_source chunks;
    struct kdebug_container container;
    struct kdebug_threads threads;
    struct kdebug_clock clock;
};

static bool open_source(struct file_source *file, const char *path)
{
    file->source = (struct kdebug_source){.name = path, .input = &file->reader};
    return input_open(&file->reader, input_of_file(path), &file->source.error) && kdebug_source_start(&file->source);
}

static void close_source(struct file_source *file)
{
    kdebug_source_free(&file->source);
    input_close(&file->reader);
}

enum treatment { KEEP, BLANK, DROP };

/* Goes on to `end`, or to the end of the file. */
static void pass_bytes(struct rewriting *rewriting, uint64_t end, enum treatment treatment)
{
    struct kdebug_source *source = &rewriting->bytes.source;
    while (kdebug_source_offset(source) < end && !rewriting->out->failed && kdebug_source_fill(source, 1) > 0) {
        size_t size = (size_t)MIN((uint64_t)(source->end - source->at), end - kdebug_source_offset(source));
        if (treatment == KEEP)
            out_bytes(rewriting->out, source->at, size);
        else if (treatment == BLANK)
            out_repeat(rewriting->out, 0, size);
        source->at += size;
    }
}

/* Of the payload, from its start. The chunks inside a list or a nested file come by themselves. */
static uint64_t used_length(const struct kdebug_chunk *chunk)
{
    static const uint32_t used[] = {TAG_CPU_MAP,    TAG_THREAD_MAP,  TAG_RECORDS,    TAG_COMPRESSED_RECORDS, TAG_CODES,
                                    TAG_LOG_EVENTS, TAG_LOG_STRINGS, TAG_MACH_CALLS, TAG_CPU_TRACE_FILE};
    if (chunk->tag == KDEBUG_V3)
        return MIN(chunk->length, KDEBUG_V3_HEADER_FIELDS);
    for (size_t i = 0; i < COUNT_OF(used); i++)
        if (kdebug_chunk_is(chunk, used[i]))
            return chunk->length;
    return 0;
}

static bool describes_only_the_model(const char *key)
{
    static const char *const keys[] = {"hw_model", "hw_memsize",  "hw_pagesize", "vm_pagesize",  "arch",
                                       "cpu_type", "cpu_subtype", "cpu_family",  "max_cpus",     "active_cpus",
                                       "os_name",  "os_version",  "os_build",    "kern_version", "apple_internal"};
    for (size_t i = 0; key && i < COUNT_OF(keys); i++)
        if (text_equal(key, keys[i]))
            return true;
    return false;
}

static void write_machine(struct out *out, const struct kdebug_value *machine)
{
    struct json_writer json = {.out = out};
    jw_object(&json, NULL);
    for (const struct kdebug_value *member = kdebug_first(machine); member; member = member->next) {
        if (!describes_only_the_model(member->key))
            continue;
        if (member->kind == VALUE_TEXT)
            jw_string(&json, member->key, member->bytes);
        else if (member->kind == VALUE_UNSIGNED)
            jw_u64(&json, member->key, member->number);
        else if (member->kind == VALUE_BOOL)
            jw_bool(&json, member->key, member->number != 0);
    }
    jw_end_object(&json);
}

/* As JSON, which is shorter than the property list that it replaces, and may be followed by spaces. */
static void rewrite_machine(struct rewriting *rewriting)
{
    const struct kdebug_chunk *chunk = &rewriting->container.chunk;
    struct arena arena = {0};
    const struct kdebug_value *machine = kdebug_container_document(&rewriting->container, &arena, KDEBUG_OPTIONAL);
    struct out text = {0};
    write_machine(&text, machine);
    rewriting->out->failed |= text.failed;
    if (machine && text.text.count <= chunk->length) {
        out_bytes(rewriting->out, text.text.items, text.text.count);
        out_repeat(rewriting->out, ' ', (size_t)chunk->length - text.text.count);
        pass_bytes(rewriting, kdebug_chunk_end(chunk), DROP);
    }
    out_free(&text);
    arena_free(&arena);
}

static void rewrite_chunks(struct rewriting *rewriting)
{
    const struct kdebug_chunk *chunk = &rewriting->container.chunk;
    pass_bytes(rewriting, KDEBUG_CHUNK_HEADER, KEEP); /* even if the file ends inside it */
    while (!rewriting->out->failed && kdebug_container_next(&rewriting->container) == KDEBUG_CHUNK) {
        pass_bytes(rewriting, chunk->offset, BLANK);
        pass_bytes(rewriting, chunk->offset + KDEBUG_CHUNK_HEADER + used_length(chunk), KEEP);
        if (kdebug_chunk_is(chunk, TAG_MACHINE))
            rewrite_machine(rewriting);
    }
    /* A damaged header is kept, so that the copy's reader stops at it too. */
    if (rewriting->chunks.source.error.status == TKS_ERROR_INPUT) {
        pass_bytes(rewriting, chunk->offset, BLANK);
        pass_bytes(rewriting, chunk->offset + KDEBUG_CHUNK_HEADER, KEEP);
    }
    pass_bytes(rewriting, UINT64_MAX, BLANK);
}

bool write_used_chunks(const void *context, struct out *out, tks_error *error)
{
    const struct apple_trace *trace = context;
    struct rewriting *rewriting = calloc(1, sizeof *rewriting);
    if (!rewriting)
        return fail_memory(error);
    struct kdebug_source *source = &rewriting->chunks.source;
    rewriting->out = out;
    rewriting->threads.source = source;
    rewriting->container.source = source;
    rewriting->container.threads = &rewriting->threads;
    rewriting->container.clock = &rewriting->clock;
    rewriting->container.skips_records = true;
    bool is_open = open_source(&rewriting->bytes, trace->file) && open_source(&rewriting->chunks, trace->file);
    if (is_open && kdebug_container_start(&rewriting->container))
        rewrite_chunks(rewriting);
    const tks_error *failure = kdebug_can_report(source) ? &rewriting->bytes.source.error : &source->error;
    bool ok = failure->status == TKS_OK || error_hand_over(failure, error) == TKS_OK;
    kdebug_container_free(&rewriting->container);
    kdebug_threads_free(&rewriting->threads);
    close_source(&rewriting->chunks);
    close_source(&rewriting->bytes);
    free(rewriting);
    return ok;
}
