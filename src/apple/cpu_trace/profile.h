/* Where the cycles of a CPU Trace went: by address, by call path, and in time. Zeroed is empty. */
#ifndef APPLE_CPU_TRACE_PROFILE_H
#define APPLE_CPU_TRACE_PROFILE_H

#include "apple/cpu_trace/recording.h"

/* Deeper calls count as part of the deepest. */
enum { CPU_MAX_DEPTH = 512 };

struct cpu_hot_spot {
    uint64_t address, ranges, instructions, cycles;
};

/* A function is known by the address that a call went to. The outermost by where the trace first met it. */
struct cpu_node {
    uint64_t address, calls, instructions, cycles; /* the last two without its callees */
    uint64_t total_instructions, total_cycles;
    struct cpu_node *parent, *first_child, *next; /* children are sorted by total cycles */
};

/* Times are the marks', shared out by cycles between two marks. In a set without marks they count cycles. */
struct cpu_call {
    uint64_t address, start, end, cycles;
    unsigned depth;
};

/* Called when a call ends, so after its callees. Returns false to stop. */
typedef bool cpu_call_fn(void *user, size_t set, const struct cpu_call *call);

/* A range with its times, which are as a call's. */
struct cpu_timed_range {
    uint64_t address, start, end, cycles;
    unsigned open_calls; /* the innermost of them holds it */
};

/* Called before the call that holds the range ends. Returns false to stop. */
typedef bool cpu_range_fn(void *user, size_t set, const struct cpu_timed_range *range);

struct cpu_profile {
    struct cpu_node root;      /* has no address */
    struct cpu_hot_spot **hot; /* by cycles */
    size_t hot_count;
    int32_t pid; /* whose images fit best: the trace does not say which process it is of */

    struct id_map spots;
    struct map paths;
    ARRAY(struct cpu_node *) nodes;
    struct arena arena;
};

/* These three go through the sound sets. False if `on_call` stopped it, or with an error in the pass's source. */
bool cpu_profile_build(struct cpu_profile *profile, const struct cpu_trace *trace, tks_kdebug *pass);
bool cpu_profile_walk_calls(const struct cpu_trace *trace, tks_kdebug *pass, cpu_call_fn *on_call, void *user);
bool cpu_profile_walk_ranges(const struct cpu_trace *trace, tks_kdebug *pass, cpu_call_fn *on_call,
                             cpu_range_fn *on_range, void *user);
struct kdebug_place cpu_profile_place(const struct cpu_profile *profile, const tks_kdebug *pass, uint64_t address);
const struct kdebug_image *cpu_profile_image(const struct cpu_profile *profile, const tks_kdebug *pass,
                                             uint64_t address);
void cpu_profile_free(struct cpu_profile *profile);

#endif
