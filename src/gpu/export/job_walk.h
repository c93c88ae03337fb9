/* A thread trace as its exporters need it: in one order whatever the threads, cut to the range, numbered, and with
 * each wait linked to what it waited for. */
#ifndef GPU_EXPORT_JOB_WALK_H
#define GPU_EXPORT_JOB_WALK_H

#include "family/export_job.h"
#include "gpu/analysis/totals.h"
#include "gpu/export/executed_code.h"

enum { GPU_MAX_CUS = 256 };

/* A wave that the range cuts begins or ends at the cut. */
struct walk_wave {
    uint64_t id; /* from 1, over all dispatches */
    uint8_t cu, simd, slot, lane;
    int64_t begin, end;
    bool complete;
    uint64_t records, placed_records; /* in the range */
};

/* One executed instruction. */
struct walk_step {
    const tks_gpu_record *record;
    struct code_row *row; /* NULL if its instruction is not known */
    uint64_t id;          /* from 1, over all dispatches */
    uint64_t position;    /* in the whole wave */
    int64_t idle;
    unsigned raised_counters; /* a bit for each */
    /* An operation's `record` is its step's id, and its `instruction` its row's number. */
    struct wait_links links;
};

/* All but end_dispatch may be NULL. They report a failure through the job. */
struct gpu_writer {
    void (*begin_dispatch)(void *user);
    void (*begin_engine)(void *user);
    void (*step)(void *user, const struct walk_wave *wave, const struct walk_step *step);
    void (*span)(void *user, const struct walk_wave *wave, tks_gpu_span span);
    void (*end_wave)(void *user, const struct walk_wave *wave);
    void (*event)(void *user, tks_gpu_event_kind kind, const void *event);
    void (*end_engine)(void *user);
    void (*end_dispatch)(void *user, const tks_gpu_summary *summary);
    bool needs_records; /* so it is not told of a dispatch that has only totals */
};

/* Set the first three and zero the rest. */
struct gpu_walk {
    struct export_job *job;
    const struct gpu_writer *writer;
    void *user;

    /* Of the dispatch and engine at hand: */
    const tks_gpu_dispatch *dispatch;
    enum amdgpu_isa isa;
    unsigned engine;
    struct executed_code code;
    tks_gpu_totals unplaced[TKS_GPU_UNFINISHED + 1]; /* of records without an instruction, by category */
    uint32_t running, running_on[GPU_MAX_CUS];       /* waves, after the last occupancy event */

    /* The walk's own: */
    int64_t from, to;
    uint64_t wave_count, step_count, event_count, dispatch_count; /* in the range, so far */
    struct walk_lane *lanes[TKS_GPU_LANES];
    struct wait_replay replay;
    tks_gpu_occupancy *residents[GPU_MAX_CUS]; /* the start of the wave in each of a CU's lanes */
    bool has_entered_range;
};

/* Reads the trace into the writer, and frees what the walk holds. False if the job has failed. */
bool gpu_walk_run(struct gpu_walk *walk);

static inline const struct att_capture *gpu_walk_capture(const struct gpu_walk *walk)
{
    return &gpu_reader(walk->job->trace)->inventory.captures.items[walk->dispatch->index];
}

#endif
