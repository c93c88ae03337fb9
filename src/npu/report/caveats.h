/* What a reader of `explain` or `diff` must know about the results themselves. */
#ifndef NPU_REPORT_CAVEATS_H
#define NPU_REPORT_CAVEATS_H

#include "family/page.h"
#include "npu/analysis/measure.h"

#define AIE_COUNTERS_GUESSED                                                                                           \
    "A guess: the script names no events or channels, so its port counters are taken as running cycles."

enum { AIE_MAX_CAVEATS = 3 };

/* Sentences, which last as long as the page. Returns how many there are. */
size_t aie_list_caveats(struct page *page, const tks_aie_report *report, const char *caveats[AIE_MAX_CAVEATS]);

/* One of those, without its full stop: how many runs are faulty. NULL if none is. */
const char *aie_fault_caveat(struct page *page, const tks_aie_report *report);

/* "reads are of channel 0 alone: the other was not captured" or "reads were not captured"; NULL if both were. */
const char *aie_channel_note(struct aie_captured captured, enum aie_direction way);

/* It failed, has no usable result, or lacks probes. */
bool aie_run_is_faulty(const tks_aie_run *run);

/* Fails if a result could not be used. This follows the report on the others, so that one bad file loses nothing else.
 */
bool aie_require_all_usable(const tks_aie_report *report, tks_error *error);

#endif
