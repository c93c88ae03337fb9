/* What the printers behind tks_kdebug_report() share. */
#ifndef APPLE_REPORT_REPORT_H
#define APPLE_REPORT_REPORT_H

#include "apple/analysis/figures.h"
#include "apple/events/pass.h"
#include "apple/report/matches.h"
#include "text/json_write.h"
#include "text/layout.h"
#include "tickscope/kdebug_report.h"

struct kdebug_report {
    tks_kdebug *pass;
    struct out *out;
    tks_kdebug_report_options options; /* `limit` is always set */
    struct kdebug_matches matches;
};

/* An error stays in the pass's source, or in `out`. */
typedef void kdebug_report_fn(struct kdebug_report *report);

kdebug_report_fn kdebug_print_kevents, kdebug_print_traces, kdebug_print_callstacks, kdebug_print_logs;
kdebug_report_fn kdebug_print_document, kdebug_print_chunks, kdebug_print_info, kdebug_print_stats;
kdebug_report_fn kdebug_print_cpu_trace, kdebug_print_cpu_trace_bug_report;

/* A line of JSON each, from json_lines.c. */
void kdebug_write_record_json(struct kdebug_report *report, const tks_kdebug_record *record);
void kdebug_write_event_json(struct kdebug_report *report, const struct kdebug_event *event, bool has_stack);
void kdebug_write_log_json(struct kdebug_report *report, const tks_kdebug_log *log);

/* As Python's json.dumps(value, indent=4) does, with each further line `margin` columns in. */
void kdebug_write_value(struct out *out, const struct kdebug_value *value, size_t margin);
/* The same as a member of an open object. NULL gives null. */
void kdebug_write_member(struct json_writer *json, const char *key, const struct kdebug_value *value);

#endif
