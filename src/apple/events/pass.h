/* One pass over a trace: what is behind a tks_kdebug. */
#ifndef APPLE_EVENTS_PASS_H
#define APPLE_EVENTS_PASS_H

#include "apple/events/decoder.h"
#include "apple/events/logs.h"
#include "apple/events/selection.h"
#include "apple/file/container.h"
#include "apple/file/locate.h"
#include "apple/symbols/namer.h"
#include "base/out.h"

struct tks_kdebug {
    struct kdebug_source source; /* also holds the pass's error */
    struct kdebug_opened opened;
    struct kdebug_container container;
    struct kdebug_clock clock;
    struct kdebug_threads threads;
    struct kdebug_codes codes;
    struct kdebug_selection selection;
    struct kdebug_decoder decoder;
    struct kdebug_logs logs;
    struct apple_namer *namer;
    struct arena arena; /* for whatever lasts as long as the pass */
    bool has_looked_ahead, has_ended;
    size_t origin_candidates; /* records that were tried as the origin of relative times */

    /* Of a pass over the tables of Instruments, which has records and nothing else: */
    void *tables; /* NULL for a raw trace */
    void (*free_tables)(void *tables);
    bool wants_stacks; /* set before the first record, it makes the tables' stacks come as samples */

    /* Called at each chunk's payload. To stop the pass it leaves an error in the source. */
    void (*on_chunk)(void *user, tks_kdebug *pass, const struct kdebug_chunk *chunk);
    /* Called with each batch, before any of it is filtered. */
    void (*on_records)(void *user, tks_kdebug *pass, const tks_kdebug_record *records, size_t count);
    void *hook_user;

    size_t next, count; /* in `records` */
    const tks_kdebug_record *records;
    /* The events that are open at a gap are given up before the batch after it is decoded. */
    struct {
        uint64_t count;           /* of the container's gaps that have been dealt with */
        tks_kdebug_record before; /* stands for the last record before the gap; only its time is set */
        const tks_kdebug_record *waiting;
        size_t waiting_count;
    } gaps;

    /* What the public API hands out. */
    tks_kdebug_event event;
    struct out text;
};

/* Where a pass gets its bytes. Set one of the first three. What an input points to must outlive the pass. */
struct kdebug_location {
    const char *path; /* of a file, a pipe or a folder */
    const struct input *input;
    tks_read_fn *read;
    void *read_user;
    const char *name;          /* of a stream; may be NULL */
    const struct input *codes; /* a trace.codes, or NULL; the option `codes` takes its place */
};

tks_kdebug *kdebug_pass_open(struct kdebug_location location, const tks_kdebug_options *options, tks_error *error);

/* Makes the pass decode all that it can, as the option `all` does. Call it before reading. */
bool kdebug_pass_widen(tks_kdebug *pass);

/* Sets `records` anew. False at the end, or on an error. */
bool kdebug_next_batch(tks_kdebug *pass);
/* The same, with only the records that are selected; there may be none. */
bool kdebug_next_selected(tks_kdebug *pass);
/* The next selected event; NULL at the end, or on an error. */
const struct kdebug_event *kdebug_next_event(tks_kdebug *pass);
/* Goes through the chunks alone. */
bool kdebug_read_chunks(tks_kdebug *pass);

/* Reads the trace for its logs alone, unless that has been done. An error stays in the pass's source. */
void kdebug_logs_read(tks_kdebug *pass);
/* After all chunks: the next selected message, or NULL. */
const tks_kdebug_log *kdebug_logs_next(tks_kdebug *pass);

/* kdebug_container_document() for the chunk at hand. */
struct kdebug_value *kdebug_chunk_document(tks_kdebug *pass, struct arena *arena, enum kdebug_need need);

/* These fail with TKS_ERROR_ARGUMENT, and say what to give instead. Call them once the header has been read. */
bool kdebug_require_timebase(tks_kdebug *pass);
bool kdebug_require_wall_time(tks_kdebug *pass);
/* For results that fall back on the clock of Apple silicon. */
void kdebug_warn_of_guessed_timebase(tks_kdebug *pass);
/* Turns the selection's time range into ticks, once the origin is known. */
bool kdebug_place_time_range(tks_kdebug *pass);

#endif
