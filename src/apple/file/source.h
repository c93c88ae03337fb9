/* The bytes of a trace, from an input or as they arrive on a stream, with gzip or zstd undone. */
#ifndef APPLE_FILE_SOURCE_H
#define APPLE_FILE_SOURCE_H

#include "base/error.h"
#include "os/input.h"
#include "tickscope/kdebug.h"

struct kdebug_source {
    /* The caller sets these, and zeroes the rest: */
    const char *name;
    struct input_reader *input; /* NULL for a stream; the sources of one thread may share it */
    tks_read_fn *read;          /* of the stream */
    void *read_user;
    void *user;
    void (*on_warning)(void *user, const tks_warning *warning);
    bool (*on_progress)(void *user, uint64_t done, uint64_t total);
    /* Called before each wait for a stream and each warning, to flush output. Returns false to stop. */
    bool (*on_pause)(void *user);
    void *pause_user;

    tks_error error; /* the first failure of the whole pass; nothing is read after it */
    size_t warning_count;
    /* The bytes of memory left for what a pass remembers, and for all the documents that it parses. They grow with the
     * file as it is stored, since compression and references let a few bytes stand for any amount. */
    uint64_t memory_budget, document_budget;

    const uint8_t *at, *end; /* the unread bytes; the caller advances `at` */
    uint64_t end_offset;     /* of `end` in the trace */
    ARRAY(uint8_t) buffer;
    uint64_t input_offset;
    size_t read_size;
    struct unpacker *unpacker;
    bool ended;
};

enum { KDEBUG_FREE_BUDGET = 256 << 20, KDEBUG_BUDGET_PER_BYTE = 128 };

/* Looks for compression. */
bool kdebug_source_start(struct kdebug_source *source);
void kdebug_source_free(struct kdebug_source *source);

/* Makes at least `wanted` bytes available, unless the trace ends first. Returns how many there are. */
size_t kdebug_source_fill(struct kdebug_source *source, size_t wanted);
/* Goes forward. False if the trace ends before `offset`. */
bool kdebug_source_skip_to(struct kdebug_source *source, uint64_t offset);

/* Passes the blocks of zeros that are at hand. `size` is a multiple of 8. */
void kdebug_source_skip_zeros(struct kdebug_source *source, size_t size);

static inline uint64_t kdebug_source_offset(const struct kdebug_source *source)
{
    return source->end_offset - (uint64_t)(source->end - source->at);
}

/* Whether offsets in the trace are offsets in `input`. */
static inline bool kdebug_source_is_plain_file(const struct kdebug_source *source)
{
    return source->input && !source->unpacker;
}

static inline bool kdebug_ok(const struct kdebug_source *source)
{
    return source->error.status == TKS_OK;
}

/* What came before damage is still worth telling. What came before another failure may be wrong. */
static inline bool kdebug_can_report(const struct kdebug_source *source)
{
    return kdebug_ok(source) || source->error.status == TKS_ERROR_INPUT;
}

/* These put the trace's name before the message. `code` must be a literal. */
PRINTF_LIKE(3) void kdebug_warn(struct kdebug_source *source, const char *code, const char *format, ...);
PRINTF_LIKE(3) bool kdebug_fail(struct kdebug_source *source, tks_status status, const char *format, ...);

/* Takes from `memory_budget`, or fails. */
bool kdebug_remember(struct kdebug_source *source, uint64_t bytes, const char *what);

static inline bool kdebug_fail_memory(struct kdebug_source *source)
{
    kdebug_fail(source, TKS_ERROR_MEMORY, "out of memory");
    return false;
}

#endif
