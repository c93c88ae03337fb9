#include "npu/report/explanation.h"

#include <math.h>

/* A verdict is the model's if its layers have this share of the layers' time. */
static const double MAJORITY = 0.5;

static double time_of(const void *program, size_t index)
{
    const tks_aie_layer *layer = ((const tks_aie_program *)program)->layers[index];
    return layer->runs ? layer->seconds : 0;
}

static const char *shares_of_verdicts(const struct aie_explanation *explanation, struct page *page)
{
    const char *text = "";
    for (tks_aie_verdict verdict = TKS_AIE_COMPUTE_BOUND; verdict < (tks_aie_verdict)AIE_VERDICTS; verdict++)
        if (explanation->by_verdict[verdict].layers > 0)
            text = page_format(page, "%s%s%s %.0f%%", text, text[0] ? ", " : "", tks_aie_verdict_name(verdict),
                               100 * explanation->by_verdict[verdict].seconds / explanation->layer_seconds);
    return text;
}

static void judge_model(struct aie_explanation *explanation, struct page *page)
{
    tks_aie_verdict leader = TKS_AIE_NO_VERDICT;
    for (tks_aie_verdict verdict = 0; verdict < (tks_aie_verdict)AIE_VERDICTS; verdict++)
        if (explanation->by_verdict[verdict].seconds > explanation->by_verdict[leader].seconds)
            leader = verdict;
    explanation->verdict = tks_aie_verdict_name(leader);
    if (explanation->timed_count == 0) {
        explanation->summary = "No verdict: no layer has a time. A layer needs two probes that fired on one uC.";
        return;
    }
    double share = explanation->by_verdict[leader].seconds / explanation->layer_seconds;
    if (share <= MAJORITY) {
        explanation->verdict = "mixed";
        explanation->summary = page_format(page, "No one limit holds for most of the layers' time: %s.",
                                           shares_of_verdicts(explanation, page));
    } else if (leader == TKS_AIE_NO_VERDICT) {
        explanation->summary = page_format(
            page, "No verdict: the counters do not say what limits %.0f%% of the layers' time.", 100 * share);
    } else {
        explanation->summary = page_format(page, "The model is bound by %s for %.0f%% of its layers' time.",
                                           explanation->verdict, 100 * share);
    }
}

void aie_explain(struct aie_explanation *explanation, const struct aie_timing *timing, size_t index, struct page *page)
{
    const tks_aie_program *program = timing->report->programs[index];
    struct aie_spread time = timing->times[index];
    *explanation = (struct aie_explanation){.timing = timing, .index = index, .program = program, .time = time};
    explanation->longest = page_rank(page, program->layer_count, time_of, program, &explanation->timed_count);
    for (size_t i = 0; i < explanation->timed_count; i++) {
        const tks_aie_layer *layer = program->layers[explanation->longest[i]];
        explanation->by_verdict[layer->verdict].layers++;
        explanation->by_verdict[layer->verdict].seconds += layer->seconds;
        explanation->layer_seconds += layer->seconds;
    }
    explanation->seconds = fmax(time.median, explanation->layer_seconds);
    judge_model(explanation, page);
    aie_add_findings(explanation, page);
    aie_add_gaps(explanation, page);
}
