/* Rules that claim cycles of the budget: what each matches, what it advises, and which edit shows its gain. */
#ifndef GPU_ANALYSIS_FINDINGS_RULES_H
#define GPU_ANALYSIS_FINDINGS_RULES_H

#include "gpu/analysis/findings/findings.h"
#include "gpu/analysis/findings/patterns.h"
#include "gpu/analysis/findings/replay.h"

/* Cycles that belong to one part of an instruction, or to a wait and the operation behind it. */
struct gpu_suspect {
    uint32_t row;
    const struct gpu_link *link; /* NULL unless it is a wait */
    enum gpu_part_name part;
    enum gpu_cause cause;
    struct gpu_tally cost;
};

/* What the rules know of a dispatch. */
struct gpu_inquiry {
    const struct gpu_run *run;
    struct gpu_explanation *explanation;
    struct gpu_trait *traits; /* of each row */
    struct gpu_sample sample;
    ARRAY(struct gpu_suspect) claims; /* of the rule in hand */
};

enum gpu_fix {
    FIX_NONE,
    FIX_REMOVE,         /* the claimed cycles go */
    FIX_REMOVE_EXPOSED, /* those go in which the pipe was not busy anyway */
    FIX_WIDEN,
    FIX_CONFLICTS,
    FIX_PREFETCH,
    FIX_ON_TIME,
    FIX_BALANCE,
};

typedef bool gpu_match_fn(const struct gpu_inquiry *inquiry, const struct gpu_suspect *suspect);
/* Fits a finding's words to the inquiry's claims. */
typedef void gpu_word_fn(const struct gpu_inquiry *inquiry, struct gpu_finding *finding);

/* A rule that fires takes the cycles that it matches away from the rules after it. */
struct gpu_rule {
    const char *key, *title;
    /* The first of these three that is set decides what it matches. */
    gpu_match_fn *matches;
    enum gpu_pattern pattern;
    enum gpu_cause cause;
    double least_percent, high_percent; /* of wave time; 0 is no such step */
    const char *advice;
    gpu_word_fn *word; /* may be NULL */
    enum gpu_fix fix;
    const char *fix_text;
    bool names_producer; /* its evidence is held up by the producer in its trait */
};

/* Up to one without a key. */
extern const struct gpu_rule gpu_rules[];

/* The barrier of a row that is one. */
const struct gpu_barrier *gpu_barrier_at(const struct gpu_explanation *explanation, uint32_t row);
/* Whether the wave that is late to a barrier mostly lost its time to vector memory, which has findings of its own. */
bool gpu_is_late_for_memory(const struct gpu_barrier *barrier);

/* From wording.c. */
gpu_word_fn gpu_word_spills, gpu_word_bandwidth, gpu_word_drain, gpu_word_late_load, gpu_word_conflicts,
    gpu_word_narrow, gpu_word_instructions, gpu_word_vector_bound, gpu_word_memory_waits, gpu_word_lds_waits,
    gpu_word_unknown_waits, gpu_word_barriers, gpu_word_memory_issue, gpu_word_lds_issue;

/* From ceiling.c: sets what the rule's fix can gain at most, where a replay applies. False when memory runs out. */
bool gpu_find_ceiling(struct gpu_inquiry *inquiry, const struct gpu_rule *rule, struct gpu_finding *finding);

#endif
