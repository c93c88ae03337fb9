/* What a reader of `explain` or `diff` must know about the results themselves. */
#ifndef NPU_REPORT_CAVEATS_H
#define NPU_REPORT_CAVEATS_H

#include "family/page.h"
#include "tickscope/aie.h"

enum { AIE_MAX_CAVEATS = 3 };

/* Sentences, which last as long as the page. Returns how many there are. */
size_t aie_list_caveats(struct page *page, const tks_aie_report *report, const char *caveats[AIE_MAX_CAVEATS]);

/* It failed, has no usable result, or lacks probes. */
bool aie_run_is_faulty(const tks_aie_run *run);

/* Fails if a result could not be used. This follows the report on the others, so that one bad file loses nothing else.
 */
bool aie_require_all_usable(const tks_aie_report *report, tks_error *error);

#endif
