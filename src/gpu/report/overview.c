/* The answer for one dispatch, on one screen. */
#include "gpu/report/report.h"

enum { CHARTED_CAUSES = 8, BRIEF_FINDINGS = 3 };

void page_overview(struct page *page, const struct gpu_explanation *explanation)
{
    page_verdict(page, explanation, PAGE_TITLE);
    page_size(page, explanation);
    page_brief_findings(page, explanation, BRIEF_FINDINGS);
    page_budget_chart(page, explanation, CHARTED_CAUSES);
    if (gpu_lacks_code(explanation))
        return;
    page_pipe_chart(page, explanation);
    page_occupancy(page, explanation);
}
