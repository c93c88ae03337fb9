/* Writing a trace in the formats of other tools. docs/exports.md describes each. */
#ifndef TICKSCOPE_EXPORT_H
#define TICKSCOPE_EXPORT_H

#include "tickscope/trace.h"

typedef enum tks_export_format {
    TKS_EXPORT_PERFETTO = 1, /* protobuf track events */
    TKS_EXPORT_SQLITE,
    TKS_EXPORT_RCV,    /* a ui_output folder; only of thread traces */
    TKS_EXPORT_FOLDED, /* stacks for flame graphs */
} tks_export_format;

/* The format that `tickscope export --format` calls `name`, in any letter case. Returns 0 if this build has none, with
 * TKS_ERROR_ARGUMENT and a message that names those that it has. Only the program writes "html". */
TKS_API tks_export_format tks_export_format_named(const char *name, tks_error *error);

/* Which stacks of an Apple trace TKS_EXPORT_FOLDED writes. */
typedef enum tks_export_stacks {
    TKS_EXPORT_STACKS_DEFAULT = 0, /* CPU Trace if the trace has it, else the samples */
    TKS_EXPORT_STACKS_SAMPLES,
    TKS_EXPORT_STACKS_CPU_TRACE,
} tks_export_stacks;

/* Dispatches are chosen when the trace is opened. */
typedef struct tks_export_options {
    size_t size;
    tks_export_format format;
    /* Only what starts from `from` up to, not including, `to`; either may be NULL.
     * Thread traces: cycles on each engine's own clock ("12000").
     * Apple traces: as in tks_kdebug_options.
     * NPU results: a time after the begin of each run ("250us", "1.5ms"). */
    const char *from, *to;

    /* For Apple traces: */
    tks_export_stacks stacks;
    uint32_t timebase_numerator, timebase_denominator; /* as in tks_kdebug_options */

    /* Takes the output in place of a file, if `path` is NULL. Only for TKS_EXPORT_PERFETTO and TKS_EXPORT_FOLDED. */
    tks_write_fn *write;
    void *user;
} tks_export_options;

/* Reads the trace and writes `path`, whole or not at all: after a failure, or when on_progress cancels, whatever was
 * there is unchanged. It replaces a file, or a folder that an earlier export made, but never the trace's own files.
 * Fails with TKS_ERROR_ARGUMENT if the format, the range or `path` does not fit the trace, and with TKS_ERROR_INPUT if
 * the trace has nothing that the format could hold. Otherwise fails as reading it does. */
TKS_API tks_status tks_export(tks_trace *trace, const char *path, const tks_export_options *options, tks_error *error);

#endif
