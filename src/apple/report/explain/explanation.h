/* What `explain` says of an Apple trace. docs/instruments.md lists the findings and the members of the JSON. */
#ifndef APPLE_REPORT_EXPLAIN_EXPLANATION_H
#define APPLE_REPORT_EXPLAIN_EXPLANATION_H

#include "apple/analysis/profile/call_tree.h"
#include "apple/analysis/profile/ranking.h"
#include "apple/report/profile/links.h"
#include "apple/report/profile/wording.h"

enum apple_severity { APPLE_LOW, APPLE_MEDIUM, APPLE_HIGH };
extern const char *const apple_severities[];

struct apple_finding {
    const char *key, *title, *detail, *advice;
    enum apple_severity severity;
    struct activity_place place; /* empty if it has none */
    bool has_scope;
    struct profile_scope scope; /* of the samples that show what ran */
};

/* The phases of one process up to its first that is no part of a launch. */
struct launch {
    ARRAY(const struct activity_phase *) phases;
    int64_t length;
    bool is_complete; /* a later phase follows */
};

struct apple_explanation {
    struct activity *activity;
    struct weighed_stacks running; /* all samples of running threads */
    struct ranking functions;      /* of those */
    struct launch launch;
    ARRAY(struct apple_finding) findings; /* the most severe first */
    struct page texts;                    /* has no blocks, but holds the findings' texts and any lack of memory */
};

/* A run of 0 is the trace's own. NULL with an error. */
struct apple_explanation *apple_explain(const struct apple_trace *trace, uint32_t run, tks_error *error);
/* Takes NULL. */
void apple_explanation_free(struct apple_explanation *explanation);

/* The samples of running threads in a place, and of one process unless that is NULL. */
struct profile_scope scope_of_place(struct activity_place place, const struct kdebug_process *process);
/* "ENOENT", or the number. It lasts as long as the page. */
const char *page_error_name(struct page *page, const struct call_total *failure);

/* How long the trace is, and what the user should know of its profile. */
void page_extent(struct page *page, const struct apple_explanation *explanation);

/* From findings.c and overheads.c. */
void apple_add_finding(struct apple_explanation *explanation, struct apple_finding finding);
void apple_find_in_activity(struct apple_explanation *explanation);
void apple_find_in_profile(struct apple_explanation *explanation);
/* With fewer samples, a share says little. */
enum { LEAST_SAMPLES = 100 };
/* Whether the samples are good for findings about CPU time. */
bool can_judge_samples(const struct apple_explanation *explanation);

/* From sections.c. */
struct apple_section {
    const char *key;
    /* Adds nothing and returns false if the trace has nothing for it. */
    bool (*add)(struct page *page, struct apple_explanation *explanation, size_t top);
    const char *why_empty;
};
extern const struct apple_section apple_sections[]; /* up to one without a key */

/* What the sections share with the overview, also from sections.c. */
#define SAMPLES_MAY_NOT_BE_TIME                                                                                        \
    "The trace does not say what triggered its samples. They stand for time only if a timer did."
/* Makes the block lead to the place. What has none comes from the samples, and leads to their call tree. */
struct page_block *apple_lead_to(struct page_block *block, const struct apple_explanation *explanation,
                                 struct activity_place place);
void page_apple_finding_title(struct page *page, const struct apple_explanation *explanation, size_t index);
/* For an explanation without any: that nothing stands out, or why the trace cannot tell. */
const char *why_no_findings(struct page *page, const struct apple_explanation *explanation);
/* How many threads ran, by the context switches. They are the first of the activity's `cpu`. */
size_t count_scheduled(const struct activity *activity);
/* As page_rank(), of the system calls that are not made just to wait. */
const uint32_t *page_rank_calls(struct page *page, const struct activity *activity, size_t *count);

/* From owners.c: a table of the first `top` processes or images, and a row for the rest. */
void page_cpu_owners(struct page *page, const struct apple_explanation *explanation, size_t top);
/* From overview.c. */
void page_apple_overview(struct page *page, const struct apple_explanation *explanation);

/* From json.c. False when memory runs out. */
bool write_apple_explanation(struct out *out, struct apple_explanation *explanation);

report_fn apple_report_explanation;

#endif
