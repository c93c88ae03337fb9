/* What slows the cores down, with what to try. */
#ifndef NPU_REPORT_EVENTS_FINDINGS_H
#define NPU_REPORT_EVENTS_FINDINGS_H

#include "npu/report/events/wording.h"

struct event_finding {
    const char *code;
    const struct core_summary *core; /* the one that loses most to it */
    size_t core_count;               /* that have it */
    double share;                    /* of that core's window: no fix gains more */
    const char *severity, *title, *detail, *advice;
    struct page_link link;
};

enum { MAX_EVENT_FINDINGS = 9 };

/* The largest share comes first. The texts belong to `page`. Returns how many there are. */
size_t find_event_findings(struct page *page, const struct event_summary *summary,
                           struct event_finding findings[MAX_EVENT_FINDINGS]);

#define NO_EVENT_FINDINGS "There are none among the events that were traced."

void page_finding_title(struct page *page, const struct event_finding *finding, size_t number);
/* "Core (1, 2), the worst of 4" */
const char *page_finding_core(struct page *page, const struct event_finding *finding);

#endif
