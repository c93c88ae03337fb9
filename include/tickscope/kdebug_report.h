/* What the `tickscope kdebug` commands print. docs/apple-traces.md describes each output. */
#ifndef TICKSCOPE_KDEBUG_REPORT_H
#define TICKSCOPE_KDEBUG_REPORT_H

#include "tickscope/kdebug.h"

typedef enum tks_kdebug_report_kind {
    TKS_KDEBUG_KEVENTS,
    TKS_KDEBUG_TRACES,
    TKS_KDEBUG_CALLSTACKS,
    TKS_KDEBUG_LOGS,
    TKS_KDEBUG_PROCESSES, /* these four are always JSON */
    TKS_KDEBUG_IMAGES,
    TKS_KDEBUG_KEXTS,
    TKS_KDEBUG_CHUNKS,
    TKS_KDEBUG_INFO,
    TKS_KDEBUG_STATS,
    TKS_KDEBUG_CPU_TRACE,
    TKS_KDEBUG_CPU_TRACE_BUG_REPORT, /* always text, with no name, address or time of the trace */
} tks_kdebug_report_kind;

typedef enum tks_kdebug_format {
    TKS_KDEBUG_TEXT,
    TKS_KDEBUG_JSON,
    TKS_KDEBUG_CSV, /* only for TKS_KDEBUG_STATS */
} tks_kdebug_format;

typedef enum tks_kdebug_time_form {
    TKS_KDEBUG_TIME_DEFAULT, /* ticks, but UTC for logs */
    TKS_KDEBUG_TIME_TICKS,
    TKS_KDEBUG_TIME_RELATIVE, /* seconds after the first record */
    TKS_KDEBUG_TIME_UTC,
    TKS_KDEBUG_TIME_LOCAL, /* of the traced machine */
} tks_kdebug_time_form;

typedef enum tks_kdebug_match_kind {
    TKS_KDEBUG_HOLDS, /* a line must hold each such text, */
    TKS_KDEBUG_LACKS, /* none of these, */
    TKS_KDEBUG_REGEX, /* and, if there are any, match one of these: POSIX extended, with \d and \D */
} tks_kdebug_match_kind;

typedef struct tks_kdebug_match {
    tks_kdebug_match_kind kind;
    bool ignores_case; /* of ASCII letters */
    const char *text;
} tks_kdebug_match;

typedef struct tks_kdebug_report_options {
    size_t size;
    tks_kdebug_report_kind kind;
    tks_kdebug_format format;
    tks_kdebug_time_form time;
    bool show_tid, show_cpu, colour;
    bool has_limit;
    uint64_t limit; /* events of the first four kinds; rows of each table of the others */
    /* For the first four kinds. They see an event's text without colour, whatever the format. */
    const tks_kdebug_match *matches;
    size_t match_count;
} tks_kdebug_report_options;

/* Uses up the pass. All that is ready is written before each wait for a stream. Fails as tks_kdebug_next_records(). */
TKS_API tks_status tks_kdebug_report(tks_kdebug *pass, const tks_kdebug_report_options *options, tks_write_fn *write,
                                     void *user, tks_error *error);

/* Uses up the pass to save its CPU Trace files in `folder`, which is made if need be, and writes a line for each.
 * Nothing is written outside the folder: a file whose name would lead there gets another. */
TKS_API tks_status tks_kdebug_extract(tks_kdebug *pass, const char *folder, tks_write_fn *write, void *user,
                                      tks_error *error);

#endif
