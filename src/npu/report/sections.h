/* The pages of `explain` for NPU results, and the viewer's overview, which is made of the same parts. */
#ifndef NPU_REPORT_SECTIONS_H
#define NPU_REPORT_SECTIONS_H

#include "npu/report/explanation.h"
#include "npu/report/links.h"

#define AIE_NOTHING_PROFILED "No inference was profiled: the application ended before start_inference."
#define AIE_NO_FINDINGS "Nothing that was counted stands out."

/* All about one program. A `top` of 0 gives each list its usual length. */
void aie_page_explanation(struct page *page, const struct aie_explanation *explanation, size_t top);
/* From overview.c. */
void aie_page_overview(struct page *page, const struct aie_timing *timing);

/* The parts that the two share: */

/* "NPU results" for a kernel without a name. */
const char *aie_title_of(const tks_aie_program *program);
/* "bound by DDR" or "no verdict". It is also the name of the style of such layers in the viewer. */
const char *aie_verdict_label(tks_aie_verdict verdict);
/* A sentence on how long a run takes. */
void aie_page_run_time(struct page *page, const struct aie_explanation *explanation);
/* A sentence for each of the first `top` runs in which a layer's time is an outlier. */
void aie_page_outliers(struct page *page, const struct aie_explanation *explanation, size_t top);
void aie_page_finding_title(struct page *page, const struct aie_finding *finding, size_t number);
/* From bandwidth.c: a heading, and a chart or the reason why there is none. */
void aie_page_bandwidth(struct page *page, const struct aie_explanation *explanation);

/* A part of a run's time: that of the layers with one verdict, or that in no layer. */
struct aie_time_part {
    tks_aie_verdict verdict;
    size_t layers; /* 0: it is the time in no layer */
    double seconds;
    struct page_link link;
};

enum { AIE_MAX_TIME_PARTS = AIE_VERDICTS + 1 };

/* Returns how many there are. Those with a verdict come first. */
size_t aie_list_time_parts(const struct aie_explanation *explanation, struct aie_time_part parts[AIE_MAX_TIME_PARTS]);

#endif
