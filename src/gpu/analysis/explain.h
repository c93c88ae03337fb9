/* Reads a thread trace and explains its dispatches. */
#ifndef GPU_ANALYSIS_EXPLAIN_H
#define GPU_ANALYSIS_EXPLAIN_H

#include "gpu/analysis/explanation.h"

/* A dispatch takes 24 bytes for each record while it is analysed, and up to three times that at the peak. */
enum { GPU_EXPLAIN_MAX_RECORDS = 1 << 28 };

enum gpu_mark_kind {
    MARK_PHASE,     /* `value` is the phase; `row` is a loop's header */
    MARK_MATRIX,    /* `row` holds the matrix pipe */
    MARK_BUBBLE,    /* the pipe is idle until this wave feeds it; `value` is the main cause, which lies at `row` */
    MARK_IN_FLIGHT, /* from the place's begin, `value` vector memory operations are not known to have returned */
    MARK_WAVE,      /* each part of this wave's steps has its cause by now */
};

/* Something to draw. Marks of one kind come by SIMD; those of one wave or one pipe are in order of time. */
struct gpu_mark {
    enum gpu_mark_kind kind;
    struct gpu_place place;
    uint32_t row, producer;
    unsigned value;
};

struct gpu_explain_request {
    const tks_gpu_dispatch *only; /* NULL: all */
    void *user;
    /* Gets each usable dispatch's explanation, and frees it. Both return false to stop. */
    bool (*take)(void *user, struct gpu_explanation *explanation);
    bool (*mark)(void *user, const struct gpu_explanation *explanation, const struct gpu_mark *mark); /* or NULL */
    bool wants_excerpts; /* see excerpt.h */
};

/* Fails, and says why, if the trace holds nothing but totals. */
bool gpu_require_records(const tks_trace *trace, tks_error *error);
bool gpu_explain(tks_trace *trace, const struct gpu_explain_request *request, tks_error *error);

#endif
