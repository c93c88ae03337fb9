/* A CPU Trace recording: its manifest, its sets of records, and whether they bear out the guessed layouts.
 * Zeroed is empty. */
#ifndef APPLE_CPU_TRACE_RECORDING_H
#define APPLE_CPU_TRACE_RECORDING_H

#include "apple/cpu_trace/records.h"

#define CPU_TRACE_CAVEAT                                                                                               \
    "The CPU Trace layouts come from reverse engineering and have not been run on a real capture. That range endings " \
    "3 and 5 are calls and 4 is a return is a guess, and times are approximate."

#define CPU_TRACE_UNDECODED                                                                                            \
    "CPU Trace has no Ranges files: it was saved without decoding, and the raw format is not known."

enum cpu_check_kind { CHECK_VERSION, CHECK_SIZES, CHECK_MARKS, CHECK_RETURNS, CPU_CHECK_COUNT };

/* The detail has counts only, so that it can go into a bug report. */
struct cpu_check {
    enum { CHECK_NOT_RUN, CHECK_PASSED, CHECK_FAILED } result;
    char detail[160];
};

/* Which core or thread a set belongs to is not known. */
struct cpu_set {
    const struct cpu_file *ranges, *marks; /* `marks` may be NULL */
    struct cpu_check checks[CPU_CHECK_COUNT];
    bool is_sound; /* no check failed */
    uint64_t range_count, mark_count, instructions, cycles, first_time, last_time;
    uint64_t endings[CPU_ENDINGS], high_bits[CPU_HIGH_BIT_VALUES]; /* how many ranges have each value */
};

struct cpu_trace {
    struct cpu_files files;
    const struct kdebug_value *manifest; /* may be NULL */
    ARRAY(struct cpu_set) sets;
    size_t sound_sets;
    uint64_t first_tick, last_tick; /* of the kdebug records */
    bool has_ticks;
    bool times_are_ticks; /* all marks fall among those */
};

static inline bool cpu_set_is_on_the_clock(const struct cpu_trace *trace, const struct cpu_set *set)
{
    return trace->times_are_ticks && set->mark_count > 0;
}

/* These two fit tks_kdebug's hooks, with a struct cpu_trace. */
void cpu_trace_take_chunk(void *user, tks_kdebug *pass, const struct kdebug_chunk *chunk);
void cpu_trace_take_records(void *user, tks_kdebug *pass, const tks_kdebug_record *records, size_t count);
/* After all chunks: runs the checks, and warns of those that fail. */
void cpu_trace_finish(struct cpu_trace *trace, tks_kdebug *pass);
/* All of the above on a fresh pass. False, with an error in the pass's source, if there is no CPU Trace. */
bool cpu_trace_read(struct cpu_trace *trace, tks_kdebug *pass);
void cpu_trace_free(struct cpu_trace *trace);

bool cpu_trace_require_files(const struct cpu_files *files, tks_kdebug *pass);
/* "1:866 3:348": each value that occurs, and how often. */
void cpu_write_histogram(struct out *out, const uint64_t *counts, size_t size);
const char *cpu_check_name(enum cpu_check_kind kind);
const char *cpu_check_result(const struct cpu_check *check);

#endif
