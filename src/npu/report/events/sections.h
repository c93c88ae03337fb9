/* The text of `explain`, in the parts that the viewer shows one at a time. */
#ifndef NPU_REPORT_EVENTS_SECTIONS_H
#define NPU_REPORT_EVENTS_SECTIONS_H

#include "npu/report/events/wording.h"

struct event_section {
    const char *key;
    /* Returns false, with nothing added, if the trace has nothing for it. */
    bool (*add)(struct page *page, const struct event_summary *summary, size_t top);
    const char *why_empty; /* completes "The trace has " */
};

/* Up to one without a key. The first is the verdict with the findings, and is never empty. */
extern const struct event_section event_sections[];

/* From overview.c: the viewer's first screen. */
void page_event_overview(struct page *page, const struct event_summary *summary);

#endif
