#include "npu/view/diffs.h"

void npu_diffs_free(void *analysis)
{
    version_pages_free(analysis);
    free(analysis);
}

struct version_pages *npu_diffs_make(npu_compare_fn *compare, void *shown, struct model *model,
                                     const struct analysis_wish *wish)
{
    struct version_pages *diff = calloc(1, sizeof *diff);
    if (!diff || !version_pages_start(diff, wish->baseline_count)) {
        free(diff);
        model->out_of_memory = true;
        return NULL;
    }
    tks_error failure = {0};
    if (wish->baseline_failure)
        version_pages_say(diff, BASELINE_UNUSABLE, wish->baseline_failure->message);
    else if (wish->baseline_count == 0)
        version_pages_say(diff, BASELINE_MISSING, "");
    else if (!compare(diff, shown, wish, &failure))
        version_pages_say(diff, BASELINE_UNUSABLE, failure.message);
    if (!version_pages_finish(diff))
        model->out_of_memory = true;
    if (model->out_of_memory || model->cancelled) {
        npu_diffs_free(diff);
        return NULL;
    }
    return diff;
}
