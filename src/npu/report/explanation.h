/* What `explain` says of one program of NPU results, before it becomes a page or JSON. */
#ifndef NPU_REPORT_EXPLANATION_H
#define NPU_REPORT_EXPLANATION_H

#include "family/page.h"
#include "npu/analysis/timing.h"

struct aie_finding {
    const char *key; /* for programs */
    const char *title, *detail, *advice;
    const char *cost; /* in a few words, where its share of a run would mislead; else NULL */
    const char *severity;
    double seconds;         /* that it concerns in one run, by which findings rank */
    double wait_seconds;    /* the part of those that is spent waiting; NaN where that has no meaning */
    const uint32_t *layers; /* by their place in the program, the longest first */
    size_t layer_count;
    struct page_link link;
};

/* Something that the results lack, and that would say more. */
struct aie_gap {
    const char *what;
    const char *section, *setting; /* the line of xrt.ini that captures it; NULL if none does */
};

enum { AIE_MAX_FINDINGS = AIE_CAUSE_COUNT + 4, AIE_MAX_GAPS = 12 };

struct aie_explanation {
    const struct aie_timing *timing;
    size_t index; /* of the program in the report */
    const tks_aie_program *program;
    struct aie_spread time;  /* of the runs that finished */
    double layer_seconds;    /* the sum over the layers that have a time */
    double seconds;          /* what shares are of: the run's time, or the layers' if that is more */
    const uint32_t *longest; /* the places of those layers, the longest first */
    size_t timed_count;
    struct {
        size_t layers;
        double seconds;
    } by_verdict[AIE_VERDICTS];
    const char *verdict; /* the name of a layer's verdict, or "mixed" */
    const char *summary;
    struct aie_finding findings[AIE_MAX_FINDINGS];
    struct aie_gap gaps[AIE_MAX_GAPS];
    size_t finding_count, gap_count;
};

/* Its texts and lists are in the page's arena, and the page remembers a lack of memory. */
void aie_explain(struct aie_explanation *explanation, const struct aie_timing *timing, size_t index, struct page *page);

/* The parts of that. */
void aie_add_findings(struct aie_explanation *explanation, struct page *page);
void aie_add_gaps(struct aie_explanation *explanation, struct page *page);

#endif
