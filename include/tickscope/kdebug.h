/* Reading Apple kdebug traces: raw dumps, .ktrace, .atrc and tailspin files, also gzipped.
 *
 * A tks_kdebug is one pass over a trace. Take one of records, events or logs from it, or give it to one function of
 * kdebug_report.h. What a call hands out is valid until the next call. A stream is read only when all that has arrived
 * has been handed out. Callbacks run on the thread that calls. */
#ifndef TICKSCOPE_KDEBUG_H
#define TICKSCOPE_KDEBUG_H

#include "tickscope/trace.h"

typedef struct tks_kdebug tks_kdebug;

/* The open functions copy all that these point to, except `user`. */
typedef struct tks_kdebug_options {
    size_t size;
    void *user;
    void (*on_warning)(void *user, const tks_warning *warning);     /* docs/apple-traces.md lists the codes */
    bool (*on_progress)(void *user, uint64_t done, uint64_t total); /* returns false to cancel */
    const char *codes;                                              /* a trace.codes file with more event names */

    /* Also what pykdebugparser lacks: the other system calls and event names, calls that never end, kernel stacks,
     * disk I/O. */
    bool all;

    /* Only what passes all of these is handed out. */
    bool has_tid;
    uint64_t tid;
    const char *process;                  /* a name or a pid */
    const uint64_t *classes, *subclasses; /* being in either list is enough; a subclass is class << 8 | subclass */
    size_t class_count, subclass_count;
    /* From `from` up to, not including, `to`: ticks ("8858370405"), a time after the first record ("1.5s", "20ms",
     * "3us", "40ns") or a date ("2025-07-24 09:40:00.25", in UTC unless it ends as "+02:00" does). */
    const char *from, *to;

    /* For files that lack them; these override the file's. */
    uint32_t timebase_numerator, timebase_denominator; /* nanoseconds per tick */
    const char *start_time;                            /* the date of the first record */

    /* More events to hand out, besides those of `classes` and `subclasses`. Any of these turns `all` on, and an event
     * that they choose and no table decodes is given as its name and raw arguments. Names are the built-in ones and
     * those of `codes`; an unknown one is a TKS_ERROR_ARGUMENT. */
    const uint64_t *event_ids;
    const char *const *events;   /* such as "MACH_SCHED" */
    const char *const *syscalls; /* such as "open", which includes open_nocancel and open_dprotected_np */
    const char *const *groups;   /* such as "fs"; docs/apple-traces.md lists them */
    size_t event_id_count, event_count, syscall_count, group_count;

    /* As in tks_options. */
    uint32_t run;
    const char *const *symbols;
    size_t symbol_count;
} tks_kdebug_options;

/* Gives at most `capacity` bytes, waiting only until there is one. Returns 0 at the end and -1 on failure. */
typedef ptrdiff_t tks_read_fn(void *user, void *bytes, size_t capacity);

/* `path` is a file, a named pipe, or an Instruments bundle, whose kdebug tables have nanoseconds for ticks. `options`
 * may be NULL. These return NULL on failure: TKS_ERROR_IO, TKS_ERROR_INPUT (not a kdebug trace), TKS_ERROR_ARGUMENT or
 * TKS_ERROR_MEMORY. */
TKS_API tks_kdebug *tks_kdebug_open(const char *path, const tks_kdebug_options *options, tks_error *error);
/* A new pass over an open trace. Where `options` has no `codes`, or no callbacks, those of tks_open() apply. */
TKS_API tks_kdebug *tks_kdebug_open_trace(const tks_trace *trace, const tks_kdebug_options *options, tks_error *error);
/* Whether the trace's tables and reports are those of a run of Instruments, and not those of a raw trace. */
TKS_API bool tks_kdebug_is_recording(const tks_trace *trace);
/* Reads as data arrives. Names and prototypes that the trace holds apply from where they stand in it. */
TKS_API tks_kdebug *tks_kdebug_open_stream(tks_read_fn *read, void *user, const tks_kdebug_options *options,
                                           tks_error *error);
/* Takes NULL. */
TKS_API void tks_kdebug_close(tks_kdebug *pass);

enum { TKS_KDEBUG_START = 1, TKS_KDEBUG_END = 2 };

/* A record of a 32-bit kernel is widened with zeros. */
typedef struct tks_kdebug_record {
    uint64_t timestamp; /* ticks; not always rising */
    uint64_t arguments[4];
    uint64_t tid;
    uint32_t debugid; /* the event id, with TKS_KDEBUG_START and TKS_KDEBUG_END in its two lowest bits */
    uint32_t cpu;
    uint64_t unused;
} tks_kdebug_record;

/* The next functions fail with TKS_ERROR_INPUT after handing out all before the damage; also with TKS_ERROR_IO,
 * TKS_ERROR_MEMORY, TKS_ERROR_STOPPED, or TKS_ERROR_ARGUMENT for a time that this trace cannot place. */

/* The next batch of records, in the file's order. `*count` is 0 at the end. */
TKS_API tks_status tks_kdebug_next_records(tks_kdebug *pass, const tks_kdebug_record **records, size_t *count,
                                           tks_error *error);

typedef struct tks_kdebug_frame {
    uint64_t address;
    uint64_t offset;  /* from the nearest image below */
    uint8_t uuid[16]; /* of that image */
    bool has_image, in_kernel;
} tks_kdebug_frame;

/* A system call, a fault, a string, a sample: one record or several, decoded. */
typedef struct tks_kdebug_event {
    const tks_kdebug_record *first, *last; /* `last` is NULL if it never ended */
    const char *text;                      /* open("/etc/hosts", O_RDONLY), fd: 3 */
    bool has_stack;
    const tks_kdebug_frame *frames; /* innermost first */
    size_t frame_count;
    /* The kernel ends a user stack with the link register, or on Intel with the word at the stack pointer. That is no
     * frame, so it stands here. NULL if there is none. */
    const tks_kdebug_frame *user_extra;
} tks_kdebug_event;

/* The next event to end. `*event` is NULL at the end. */
TKS_API tks_status tks_kdebug_next_event(tks_kdebug *pass, const tks_kdebug_event **event, tks_error *error);

/* An os_log message. Absent texts are "". */
typedef struct tks_kdebug_log {
    uint64_t timestamp;   /* continuous ticks */
    int64_t microseconds; /* since 1970, UTC */
    int32_t minutes_west;
    int32_t pid;
    uint64_t tid;
    uint32_t level;      /* 0 default, 1 info, 2 debug, 16 error, 17 fault */
    const char *message; /* may hold line feeds and tabs */
    const char *process, *sender, *subsystem, *category, *format;
} tks_kdebug_log;

/* The first call reads the whole trace, whose texts may come last. `*log` is NULL at the end. */
TKS_API tks_status tks_kdebug_next_log(tks_kdebug *pass, const tks_kdebug_log **log, tks_error *error);

/* NULL if the event has no name. */
TKS_API const char *tks_kdebug_event_name(const tks_kdebug *pass, uint32_t debugid);
/* The name of the thread's process as far as the pass knows it; NULL, and a `*pid` of -1, if it does not. */
TKS_API const char *tks_kdebug_process_of(const tks_kdebug *pass, uint64_t tid, int32_t *pid);
/* These return false if the trace does not tell. The second gives microseconds since 1970, UTC. */
TKS_API bool tks_kdebug_nanoseconds(const tks_kdebug *pass, uint64_t ticks, uint64_t *nanoseconds);
TKS_API bool tks_kdebug_wall_time(const tks_kdebug *pass, uint64_t timestamp, int64_t *microseconds);

/* Returns false to stop. The names are valid until tks_kdebug_list_events() returns. */
typedef bool tks_kdebug_name_fn(void *user, uint32_t event_id, const char *name);
/* Gives the named events that a pass with these options can hand out, sorted by name. If the options select by neither
 * class nor event, it gives all that have a name. Fails as tks_kdebug_open(), or with TKS_ERROR_STOPPED. */
TKS_API tks_status tks_kdebug_list_events(const tks_kdebug_options *options, tks_kdebug_name_fn *take, void *user,
                                          tks_error *error);

#endif
