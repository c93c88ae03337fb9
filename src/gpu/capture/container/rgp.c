#include "gpu/capture/container/rgp.h"

#include "base/bytes.h"
#include "gpu/capture/container/rgp_code.h"
#include "gpu/capture/header.h"
#include "gpu/capture/inventory.h"
#include "gpu/capture/sniff.h"
#include "os/window.h"

#include <inttypes.h>

enum { FILE_HEADER_BYTES = 56, MAJOR_VERSION_AT = 4, MINOR_VERSION_AT = 8, FIRST_CHUNK_AT = 16 };

enum chunk_type { STREAM_DESCRIPTION = 1, STREAM_DATA = 2, CODE_OBJECTS = 9, LOAD_EVENTS = 10 };
/* Places count from the start of their chunk. */
enum { CHUNK_HEADER_BYTES = 16, CHUNK_SIZE_AT = 8 };
enum { DESCRIPTION_BYTES = 32, ENGINE_AT = 16, STREAM_VERSION_AT = 20, TRACED_CU_AT = 28 };
enum { DATA_HEADER_BYTES = 24, DATA_OFFSET_AT = 16, DATA_SIZE_AT = 20 };
enum { TABLE_HEADER_BYTES = 32, RECORD_SIZE_AT = 24, RECORD_COUNT_AT = 28 };
/* And these from the start of a load event. */
enum { EVENT_BYTES = 32, EVENT_ADDRESS_AT = 8, EVENT_HASH_AT = 16, EVENT_KIND_LOAD = 0 };

/* Far beyond any real capture, which has one stream for each engine, and one object for each pipeline. */
enum { MAX_STREAMS = 4096, MAX_OBJECTS = 262144, MAX_LOADS = 1048576 };

enum { STREAM_VERSION_GFX8 = 5, STREAM_VERSION_GFX9 = 6 };

static const char chunk_list_signature[] = "B00P", rdf_signature[] = "AMD_RDF ";

static const struct att_recorder radv = {
    .for_larger_buffer = "set a larger RADV_THREAD_TRACE_BUFFER_SIZE",
    .for_instructions = "record with RADV_THREAD_TRACE_INSTRUCTION_TIMING=1",
};

struct chunk {
    uint64_t offset, size;
    uint8_t start[TABLE_HEADER_BYTES]; /* every field that is needed lies in these */
};

struct walk {
    struct att_container *container;
    struct window window;
    struct chunk description; /* of the next stream; its size is 0 if there is none */
    uint64_t dispatch;
    uint64_t dispatch_of_engine[ATT_MAX_ENGINE + 1]; /* the latest that has a stream of it */
    bool has_whole_stream;
    const char *warning_code; /* for whatever stops the walk */
    rgp_load_events events;
};

static bool starts_with(const uint8_t *start, const char *signature)
{
    return memcmp(start, signature, strlen(signature)) == 0;
}

bool rgp_has_signature(const uint8_t *start)
{
    return starts_with(start, chunk_list_signature) || starts_with(start, rdf_signature);
}

static bool fail_cut(struct walk *walk, const char *where, tks_error *error)
{
    walk->warning_code = "CUT";
    return fail(error, TKS_ERROR_INPUT, "%s is cut short: it ends after %" PRIu64 " bytes, %s", walk->window.name,
                walk->window.file_size, where);
}

static bool fail_chunk(const struct walk *walk, const struct chunk *chunk, const char *fault, tks_error *error)
{
    return fail(error, TKS_ERROR_INPUT, "%s is damaged: the chunk at offset %" PRIu64 " %s", walk->window.name,
                chunk->offset, fault);
}

static bool fail_too_many(struct walk *walk, const char *what, int limit, tks_error *error)
{
    walk->warning_code = "TOO_MANY";
    return fail(error, TKS_ERROR_INPUT, "%s has more %s than the limit of %d", walk->window.name, what, limit);
}

static bool take(struct walk *walk, uint64_t offset, void *bytes, size_t size, tks_error *error)
{
    window_seek(&walk->window, offset);
    if (window_fill(&walk->window, size) < size)
        return window_check(&walk->window, error) && fail_cut(walk, "inside a chunk", error);
    memcpy(bytes, walk->window.at, size);
    return true;
}

/* The hardware of gfx9 writes no header, and Mesa adds none. The chunk's last fields take its place in the input. */
static bool make_header(struct walk *walk, uint64_t offset, struct att_container_stream *stream, tks_error *error)
{
    enum { HEADER_TOKEN = 0x11, FAMILY = 4 << 13, ALL_SIMDS = 0xf << 16, CU_LOW = 20 };
    struct att_container *container = walk->container;
    tks_error problem = {0};
    if (att_is_surely_stream(stream->input, &problem))
        return true;
    if (problem.status != TKS_OK && problem.status != TKS_ERROR_INPUT)
        return error_hand_over(&problem, error) == TKS_OK;
    uint64_t cu = bits(load32(walk->description.start + TRACED_CU_AT), 0, 4);
    stream->made_header = HEADER_TOKEN | FAMILY | ALL_SIMDS | cu << CU_LOW;
    stream->input =
        input_of_part("", container->content, offset - ATT_HEADER_BYTES, stream->input.size + ATT_HEADER_BYTES);
    warn(&container->warnings, "GUESSED",
         "%s has gfx9 streams without a header, so theirs is a guess: all four SIMDs of the CU that the file names. "
         "This has not been checked on a real capture",
         container->stored.name);
    return true;
}

static bool read_stream(struct walk *walk, const struct chunk *chunk, tks_error *error)
{
    uint64_t offset = load32(chunk->start + DATA_OFFSET_AT), size = load32(chunk->start + DATA_SIZE_AT);
    unsigned engine = load32(walk->description.start + ENGINE_AT);
    unsigned version = load32(walk->description.start + STREAM_VERSION_AT);
    if (walk->description.size == 0)
        return fail_chunk(walk, chunk, "holds a stream that no chunk describes", error);
    if (offset < chunk->offset + DATA_HEADER_BYTES || offset + size > chunk->offset + chunk->size)
        return fail_chunk(walk, chunk, "places its stream outside itself", error);
    if (engine > ATT_MAX_ENGINE)
        return fail_chunk(walk, &walk->description, "names an engine above the limit of 4095", error);
    if (version == STREAM_VERSION_GFX8)
        return fail(error, TKS_ERROR_INPUT, "%s has a stream of a gfx8 GPU, which cannot be decoded",
                    walk->window.name);
    if (walk->container->streams.count == MAX_STREAMS)
        return fail_too_many(walk, "streams", MAX_STREAMS, error);
    /* A dispatch has one stream of each engine. */
    walk->dispatch += walk->dispatch_of_engine[engine] == walk->dispatch;
    walk->dispatch_of_engine[engine] = walk->dispatch;
    struct input present = input_of_part("", walk->container->content, 0, walk->window.file_size);
    struct att_container_stream stream = {
        .input = input_of_part(walk->window.name, present, offset, size),
        .dispatch = walk->dispatch,
        .engine = engine,
        .loads_before = UINT32_MAX,
    };
    walk->has_whole_stream |= stream.input.size == size;
    if (version == STREAM_VERSION_GFX9 && !make_header(walk, offset, &stream, error))
        return false;
    walk->description.size = 0;
    return att_container_add_stream(walk->container, stream) || fail_memory(error);
}

static bool read_code_objects(struct walk *walk, const struct chunk *chunk, tks_error *error)
{
    uint64_t at = chunk->offset + TABLE_HEADER_BYTES, end = chunk->offset + chunk->size;
    for (uint32_t left = load32(chunk->start + RECORD_COUNT_AT); left > 0; left--) {
        uint32_t size = 0;
        if (at + sizeof size <= end && !take(walk, at, &size, sizeof size, error))
            return false;
        at += sizeof size;
        if (at + size > end)
            return fail_chunk(walk, chunk, "has no room for the code objects that it counts", error);
        if (walk->container->objects.count == MAX_OBJECTS)
            return fail_too_many(walk, "code objects", MAX_OBJECTS, error);
        if (!att_container_add_object(walk->container, input_of_part("", walk->container->content, at, size)))
            return fail_memory(error);
        at += ((uint64_t)size + 3) / 4 * 4;
    }
    return true;
}

static bool read_load_events(struct walk *walk, const struct chunk *chunk, tks_error *error)
{
    uint64_t size = load32(chunk->start + RECORD_SIZE_AT), count = load32(chunk->start + RECORD_COUNT_AT);
    if (count > 0 && (size < EVENT_BYTES || count * size > chunk->size - TABLE_HEADER_BYTES))
        return fail_chunk(walk, chunk, "has no room for the load events that it counts", error);
    if (walk->events.count + count > MAX_LOADS)
        return fail_too_many(walk, "load events", MAX_LOADS, error);
    for (uint64_t i = 0; i < count; i++) {
        uint8_t record[EVENT_BYTES] = {0};
        if (!take(walk, chunk->offset + TABLE_HEADER_BYTES + i * size, record, sizeof record, error))
            return false;
        struct rgp_load_event event = {load64(record + EVENT_ADDRESS_AT),
                                       {load64(record + EVENT_HASH_AT), load64(record + EVENT_HASH_AT + 8)}};
        if (load32(record) == EVENT_KIND_LOAD && !ARRAY_PUSH(&walk->events, event))
            return fail_memory(error);
    }
    return true;
}

static size_t size_of_fields(unsigned type)
{
    switch (type) {
    case STREAM_DESCRIPTION:
        return DESCRIPTION_BYTES;
    case STREAM_DATA:
        return DATA_HEADER_BYTES;
    case CODE_OBJECTS:
    case LOAD_EVENTS:
        return TABLE_HEADER_BYTES;
    default:
        return CHUNK_HEADER_BYTES;
    }
}

/* Fills all but the chunk's offset. */
static bool read_chunk(struct walk *walk, struct chunk *chunk, tks_error *error)
{
    if (!take(walk, chunk->offset, chunk->start, CHUNK_HEADER_BYTES, error))
        return false;
    unsigned type = chunk->start[0];
    chunk->size = load32(chunk->start + CHUNK_SIZE_AT);
    if (chunk->size < size_of_fields(type))
        return fail_chunk(walk, chunk, "states too small a size", error);
    if (!take(walk, chunk->offset, chunk->start, size_of_fields(type), error))
        return false;
    switch (type) {
    case STREAM_DESCRIPTION:
        walk->description = *chunk;
        return true;
    case STREAM_DATA:
        return read_stream(walk, chunk, error);
    case CODE_OBJECTS:
        return read_code_objects(walk, chunk, error);
    case LOAD_EVENTS:
        return read_load_events(walk, chunk, error);
    default:
        return true;
    }
}

static bool read_chunks(struct walk *walk, uint64_t offset, tks_error *error)
{
    while (offset < walk->window.file_size) {
        struct chunk chunk = {.offset = offset};
        if (!read_chunk(walk, &chunk, error))
            return false;
        offset += chunk.size;
    }
    if (offset > walk->window.file_size)
        return fail_cut(walk, "inside a chunk", error);
    return walk->description.size == 0 || fail_cut(walk, "before a stream that it describes", error);
}

static bool check_file_header(struct walk *walk, tks_error *error)
{
    const char *name = walk->window.name;
    const uint8_t *header = walk->window.at;
    if (starts_with(header, rdf_signature))
        return fail(error, TKS_ERROR_INPUT,
                    "%s is an RGP capture in the AMD_RDF container of AMD's own drivers, which Tickscope does not "
                    "read. It reads the captures of Mesa's RADV driver (MESA_VK_TRACE=rgp)",
                    name);
    if (walk->window.file_size < FILE_HEADER_BYTES)
        return fail_cut(walk, "inside its header", error);
    if (load32(header + MAJOR_VERSION_AT) != 1)
        return fail(error, TKS_ERROR_INPUT, "%s is an RGP capture of version %u.%u, and only version 1 is known", name,
                    load32(header + MAJOR_VERSION_AT), load32(header + MINOR_VERSION_AT));
    return load32(header + FIRST_CHUNK_AT) >= FILE_HEADER_BYTES ||
           fail(error, TKS_ERROR_INPUT, "%s is damaged: its first chunk would lie inside its header", name);
}

static bool read_file(struct walk *walk, tks_error *error)
{
    struct att_container *container = walk->container;
    if (!check_file_header(walk, error))
        return false;
    tks_error problem = {0};
    bool is_whole = read_chunks(walk, load32(walk->window.at + FIRST_CHUNK_AT), &problem);
    if (!is_whole && !att_container_salvage(container, walk->has_whole_stream, walk->warning_code, &problem, error))
        return false;
    if (container->streams.count == 0)
        return fail(error, TKS_ERROR_INPUT,
                    "%s is an RGP capture without a thread trace: it has no stream, or is cut short before the first",
                    walk->window.name);
    return rgp_load_code(container, &walk->events, error);
}

bool rgp_read(struct att_container *container, tks_error *error)
{
    container->recorder = &radv;
    struct walk walk = {.container = container, .dispatch = 1, .warning_code = "DAMAGED"};
    if (!window_open(&walk.window, container->content, error))
        return false;
    bool ok = read_file(&walk, error);
    window_close(&walk.window);
    free(walk.events.items);
    return ok;
}
