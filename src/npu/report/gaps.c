/* What `explain` misses in the results, and the settings that capture it. */
#include "npu/report/explanation.h"

#include "base/text.h"
#include "npu/setup/settings.h"

#include <math.h>

/* What any layer has. */
struct coverage {
    bool traffic[AIE_DIRECTIONS][AIE_CHANNELS], waits[AIE_DIRECTIONS][AIE_CHANNELS];
    bool core, memory_tiles;
    bool has_bare_lock_wait; /* a large one whose cause was not counted */
};

static void cover_layer(struct coverage *coverage, const tks_aie_layer *layer)
{
    for (size_t way = 0; way < AIE_DIRECTIONS; way++) {
        for (size_t channel = 0; channel < AIE_CHANNELS; channel++) {
            const tks_aie_traffic *traffic = (way == AIE_READ ? layer->read : layer->write)[channel];
            coverage->traffic[way][channel] |= traffic != NULL;
            coverage->waits[way][channel] |= traffic && !isnan(traffic->starvation);
        }
    }
    coverage->core |= layer->core != NULL;
    coverage->has_bare_lock_wait |=
        aie_judgement_of(layer)->cause == AIE_CAUSE_CORE_LOCK && isnan(layer->core->lock_input[0]);
    for (size_t i = 0; i < layer->count_count; i++) {
        const char *module = layer->counts[i]->module;
        coverage->memory_tiles |= module && text_equal(module, aie_modules[AIE_MEMORY_TILE].head_name);
    }
}

/* `value` is NULL if no setting captures it. */
static void add_gap(struct aie_explanation *explanation, const char *what, enum aie_setting setting, const char *value,
                    struct page *page)
{
    struct aie_gap gap = {.what = what};
    if (value) {
        const char *key = aie_setting_keys[setting], *dot = strchr(key, '.');
        gap.section = page_format(page, "%.*s", (int)(dot - key), key);
        gap.setting = page_format(page, "%s=%s", dot + 1, value);
    }
    explanation->gaps[explanation->gap_count++] = gap;
}

static void add_channels(struct aie_explanation *explanation, const struct coverage *coverage, struct page *page)
{
    static const char *const ways[] = {[AIE_READ] = "read", [AIE_WRITE] = "write"};
    for (size_t way = 0; way < AIE_DIRECTIONS; way++) {
        for (size_t channel = 0; channel < AIE_CHANNELS; channel++) {
            if (coverage->waits[way][channel])
                continue;
            const char *what = coverage->traffic[way][channel]
                                   ? page_format(page, "What the %ss of channel %zu wait for", ways[way], channel)
                                   : page_format(page, "The %ss of channel %zu", ways[way], channel);
            add_gap(explanation, what, AIE_INTERFACE_METRICS,
                    page_format(page, "all:detailed_ddr_%s_bandwidth:%zu", ways[way], channel), page);
        }
    }
}

void aie_add_gaps(struct aie_explanation *explanation, struct page *page)
{
    struct coverage coverage = {0};
    for (size_t i = 0; i < explanation->timed_count; i++)
        cover_layer(&coverage, explanation->program->layers[explanation->longest[i]]);
    add_channels(explanation, &coverage, page);
    if (!coverage.core)
        add_gap(explanation, "Whether the cores compute or wait", AIE_CORE_METRICS, "all:compute_io_bound", page);
    if (explanation->gap_count > 1)
        add_gap(explanation, "All of the above, in four inferences of one process", AIE_RUNTIME_CONFIG,
                "{\"control_instrumentation\":{\"profile_runs\":\"compute_io_bound\"}}", page);
    bool waits_on_chip = explanation->by_verdict[TKS_AIE_ON_CHIP_BOUND].layers > 0 ||
                         explanation->by_verdict[TKS_AIE_INPUT_BOUND].layers > 0 ||
                         explanation->by_verdict[TKS_AIE_OUTPUT_BOUND].layers > 0;
    if (waits_on_chip && !coverage.memory_tiles)
        add_gap(explanation, "Bank conflicts in the memory tiles", AIE_CONFLICT_POINTS, "{all:all}", page);
    if (coverage.has_bare_lock_wait)
        add_gap(explanation, "Why the core waits on a lock. Only newer versions of AMD's own plugin count that",
                AIE_SETTING_COUNT, NULL, page);
    if (explanation->program->run_count == 1)
        add_gap(explanation, "How much the times vary. Run the model several times", AIE_SETTING_COUNT, NULL, page);
}
