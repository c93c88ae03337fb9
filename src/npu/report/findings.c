/* The findings of `explain`: layers that share a cause, with what to try. */
#include "npu/report/explanation.h"

#include "base/text.h"
#include "npu/report/links.h"

#include <math.h>

/* Shares of a run's time. */
static const double HIGH_SHARE = 0.3, MEDIUM_SHARE = 0.1;
/* A share of a layer's time. */
static const double MANY_CONFLICTS = 0.1;

struct kind {
    const char *key, *title, *advice;
    bool is_wait;
};

static const struct kind by_cause[AIE_CAUSE_COUNT] = {
    [AIE_CAUSE_COMPUTE] = {"compute", "The cores are the limit",
                           .advice = "Faster data will not help here. Give these layers more cores or a narrower data "
                                     "type, or check that their kernels' inner loops are vectorised and pipelined."},
    [AIE_CAUSE_READ_PORT] = {"read_port_saturated", "A read port is saturated",
                             .advice =
                                 "Read fewer bytes: use narrower weights or activations, tile so that data is read "
                                 "only once, or fuse with the layer before so that its output stays on chip."},
    [AIE_CAUSE_WRITE_PORT] = {"write_port_saturated", "A write port is saturated",
                              .advice = "Write fewer bytes: use a narrower output type, or fuse with the next layer so "
                                        "that the output stays in the memory tiles."},
    [AIE_CAUSE_DDR_READS] =
        {"ddr_read_wait", "Reads wait for DDR",
         "The ports have room, but DDR does not deliver. Lay tensors out so that transfers are long "
         "and contiguous, fetch weights during an earlier layer, and look for other users of DDR.",
         true},
    [AIE_CAUSE_DDR_WRITES] = {"ddr_write_wait", "Writes wait for DDR",
                              "DDR does not take the data. Write long contiguous rows in place of strided ones, keep "
                              "the output on chip for the next layer, and look for other users of DDR.",
                              true},
    [AIE_CAUSE_NO_ROOM] = {"no_room_on_chip", "Reads wait for room in the array",
                           "DDR delivers faster than the array takes the data. Double-buffer the input in the memory "
                           "tiles, and check their DMA patterns: transposes and short inner dimensions are slow.",
                           true},
    [AIE_CAUSE_NO_DATA] = {"no_data_on_chip", "Writes wait for data from the array",
                           "The array produces more slowly than DDR could take. Double-buffer the output, and write "
                           "it in smaller tiles, so that writing overlaps computing.",
                           true},
    [AIE_CAUSE_CORE_MEMORY] = {"core_memory_stall", "The core waits for its own memory",
                               "Accesses meet in one bank. Put buffers that are used together, and the two halves of "
                               "a double buffer, in different banks.",
                               true},
    [AIE_CAUSE_CORE_INPUT] = {"core_input_wait", "The core waits for input",
                              "Its next buffer is not full in time. Double-buffer that input, do more work on each "
                              "buffer, or feed it from more memory-tile channels.",
                              true},
    [AIE_CAUSE_CORE_OUTPUT] = {"core_output_wait", "The core waits for room for its output",
                               "Its last buffer has not been taken yet. Double-buffer that output, and see what holds "
                               "up its consumer.",
                               true},
    [AIE_CAUSE_CORE_LOCK] = {"core_lock_wait", "The core waits on a lock",
                             "It lacks input or room for output, or has no work in these layers. Check that its "
                             "buffers are double-buffered, and that the layers use the core that is watched.",
                             true},
    [AIE_CAUSE_CORE_STREAM] = {"core_stream_wait", "The core waits for a stream",
                               "The other end of a direct stream is slower. Deepen its FIFO, or move the data through "
                               "buffers and DMA.",
                               true},
    [AIE_CAUSE_CORE_CASCADE] = {"core_cascade_wait", "The core waits for the cascade",
                                "A neighbour in the chain is slower. Share the work out evenly along it.", true},
};

static const struct kind conflicts = {"memory_tile_conflicts", "Memory tiles have bank conflicts",
                                      "Put buffers that are read and written at the same time in different banks.",
                                      true};
static const struct kind tile_stalls = {
    "memory_tile_stalls", "Input ports of memory tiles stall",
    "The tile does not take what its neighbour sends. Give that transfer a second buffer, or start it later.", true};
static const struct kind outside = {
    "outside_layers", "Time passes outside the layers",
    .advice = "This is before the first boundary or after the last, and includes setting the counters up. Look at what "
              "the control code loads there, and keep it loaded between runs."};
static const struct kind unsteady = {
    "unsteady_layers", "Some runs are much slower in these layers",
    .advice = "If it is the first run, leave it out with start_inference. Otherwise look for other users of DDR or of "
              "the NPU. `aie report` names the runs."};

static const char *severity_of(double share)
{
    if (share >= HIGH_SHARE)
        return "high";
    return share >= MEDIUM_SHARE ? "medium" : "low";
}

static void add_finding(struct aie_explanation *explanation, const struct kind *kind, struct aie_finding finding)
{
    finding.key = kind->key;
    finding.title = kind->title;
    finding.advice = finding.advice ? finding.advice : kind->advice;
    finding.severity = severity_of(finding.seconds / explanation->seconds);
    finding.wait_seconds = kind->is_wait ? finding.wait_seconds : NAN;
    uint32_t layer = finding.layer_count > 0 ? finding.layers[0] : AIE_WHOLE_RUN;
    finding.link = aie_link(explanation->index, layer, kind == &unsteady ? AIE_SLOWEST_RUN : AIE_TYPICAL_RUN);
    size_t place = explanation->finding_count++;
    for (; place > 0 && explanation->findings[place - 1].seconds < finding.seconds; place--)
        explanation->findings[place] = explanation->findings[place - 1];
    explanation->findings[place] = finding;
}

/* The share of the layer's time in which something holds; 0 if the layer is not concerned. */
typedef double share_fn(const tks_aie_layer *layer, enum aie_cause cause);

/* Gathers the layers that are concerned, with their time. */
static struct aie_finding gather(const struct aie_explanation *explanation, share_fn *share_of, enum aie_cause cause,
                                 struct page *page)
{
    struct aie_finding finding = {0};
    uint32_t *layers = NULL;
    for (size_t i = 0; i < explanation->timed_count; i++) {
        const tks_aie_layer *layer = explanation->program->layers[explanation->longest[i]];
        double share = share_of(layer, cause);
        if (share <= 0)
            continue;
        if (!layers)
            finding.layers = layers = arena_alloc(&page->arena, (explanation->timed_count - i) * sizeof *layers);
        if (!layers) {
            page->failed = true;
            break;
        }
        layers[finding.layer_count++] = explanation->longest[i];
        finding.seconds += layer->seconds;
        finding.wait_seconds += MIN(share, 1) * layer->seconds;
    }
    return finding;
}

static const tks_aie_layer *longest_of(const struct aie_explanation *explanation, const struct aie_finding *finding)
{
    return explanation->program->layers[finding->layers[0]];
}

/* `evidence` is about the longest layer. */
static const char *describe(const struct aie_explanation *explanation, const struct aie_finding *finding,
                            const char *evidence, struct page *page)
{
    const char *name = longest_of(explanation, finding)->name;
    double microseconds = 1e6 * finding->seconds, percent = 100 * finding->seconds / explanation->seconds;
    if (finding->layer_count == 1)
        return page_format(page, "%.200s takes %.2f us, %.0f%% of a run. In it, %s.", name, microseconds, percent,
                           evidence);
    return page_format(page, "%zu layers take %.2f us, %.0f%% of a run. In the longest, %.200s, %s.",
                       finding->layer_count, microseconds, percent, name, evidence);
}

static double share_of_cause(const tks_aie_layer *layer, enum aie_cause cause)
{
    const struct aie_judgement *judgement = aie_judgement_of(layer);
    return judgement->cause == cause ? judgement->share : 0;
}

/* Where ports have room beside the saturated one, using them comes before moving less. NULL if none has. */
static const char *idle_ports(const tks_aie_traffic *const channels[AIE_CHANNELS], struct page *page)
{
    size_t busy = !channels[0] || (channels[1] && channels[1]->busiest > channels[0]->busiest);
    const tks_aie_traffic *own = channels[busy], *other = channels[!busy];
    if (other && other->busiest < own->busiest / 2)
        return page_format(page,
                           "Channel %d moves data only %.0f%% of the time, so split the transfers over both channels.",
                           !busy, 100 * other->busiest);
    if (own->running < own->busiest * 2 / 3)
        return page_format(page,
                           "The columns' ports move data only %.0f%% of the time on average, so share the transfers "
                           "out more evenly.",
                           100 * own->running);
    return NULL;
}

static void add_cause(struct aie_explanation *explanation, enum aie_cause cause, struct page *page)
{
    struct aie_finding finding = gather(explanation, share_of_cause, cause, page);
    if (finding.layer_count == 0)
        return;
    const tks_aie_layer *layer = longest_of(explanation, &finding);
    finding.detail = describe(explanation, &finding, layer->reason, page);
    bool is_port = cause == AIE_CAUSE_READ_PORT || cause == AIE_CAUSE_WRITE_PORT;
    const char *first = is_port ? idle_ports(cause == AIE_CAUSE_READ_PORT ? layer->read : layer->write, page) : NULL;
    if ((cause == AIE_CAUSE_NO_ROOM || cause == AIE_CAUSE_NO_DATA) && !layer->core)
        first = "First capture the core: if it computes all that time, nothing here is wrong.";
    if (first)
        finding.advice = page_format(page, "%s %s", first, by_cause[cause].advice);
    add_finding(explanation, &by_cause[cause], finding);
}

/* The memory tiles' counter of that event with the largest share, or NULL. */
static const tks_aie_count *worst_of(const tks_aie_layer *layer, const char *event)
{
    const tks_aie_count *worst = NULL;
    for (size_t i = 0; i < layer->count_count; i++) {
        const tks_aie_count *count = layer->counts[i];
        bool is_of_tile = count->module && text_equal(count->module, aie_modules[AIE_MEMORY_TILE].head_name);
        if (is_of_tile && count->event && text_equal(count->event, event) && (!worst || count->share > worst->share))
            worst = count;
    }
    return worst;
}

static double share_of_conflicts(const tks_aie_layer *layer, enum aie_cause cause)
{
    (void)cause;
    const tks_aie_count *worst = worst_of(layer, aie_event_names[AIE_CONFLICT]);
    return worst && worst->share >= MANY_CONFLICTS ? worst->share : 0;
}

static double share_of_tile_stalls(const tks_aie_layer *layer, enum aie_cause cause)
{
    (void)cause;
    const tks_aie_count *worst = worst_of(layer, "stalled");
    return worst && worst->share >= AIE_LARGE_WAIT ? worst->share : 0;
}

static void add_memory_tiles(struct aie_explanation *explanation, const struct kind *kind, share_fn *share_of,
                             const char *event, struct page *page)
{
    struct aie_finding finding = gather(explanation, share_of, AIE_CAUSE_NONE, page);
    const tks_aie_count *worst = finding.layer_count ? worst_of(longest_of(explanation, &finding), event) : NULL;
    if (!worst)
        return;
    const char *evidence = page_format(page, "%s holds %.0f%% of the time", worst->name, 100 * worst->share);
    finding.detail = describe(explanation, &finding, evidence, page);
    add_finding(explanation, kind, finding);
}

static void add_outside(struct aie_explanation *explanation, struct page *page)
{
    double seconds = explanation->seconds - explanation->layer_seconds;
    bool has_all_layers = explanation->timed_count > 0 && explanation->timed_count == explanation->program->layer_count;
    if (!has_all_layers || seconds < MEDIUM_SHARE * explanation->seconds)
        return;
    const char *detail = page_format(page, "%.2f us, %.0f%% of a run, belong to no layer.", 1e6 * seconds,
                                     100 * seconds / explanation->seconds);
    add_finding(explanation, &outside, (struct aie_finding){.detail = detail, .seconds = seconds});
}

static double has_slow_outlier(const tks_aie_layer *layer, enum aie_cause cause)
{
    (void)cause;
    bool is_slow = layer->max_seconds - layer->seconds >= layer->seconds - layer->min_seconds;
    return layer->outlier_count > 0 && is_slow;
}

/* It ranks by what the slowest runs cost an average one. */
static void add_unsteady(struct aie_explanation *explanation, struct page *page)
{
    struct aie_finding finding = gather(explanation, has_slow_outlier, AIE_CAUSE_NONE, page);
    if (finding.layer_count == 0)
        return;
    finding.seconds = 0;
    for (size_t i = 0; i < finding.layer_count; i++) {
        const tks_aie_layer *layer = explanation->program->layers[finding.layers[i]];
        finding.seconds += (layer->max_seconds - layer->seconds) / (double)layer->runs;
    }
    const tks_aie_layer *layer = longest_of(explanation, &finding);
    finding.detail = page_format(page,
                                 "%.200s took up to %.2f us, against a median of %.2f us. The slowest run of each such "
                                 "layer adds %.2f us to the mean of a run.",
                                 layer->name, 1e6 * layer->max_seconds, 1e6 * layer->seconds, 1e6 * finding.seconds);
    finding.cost = page_format(page, "They add %.2f us to the mean of a run.", 1e6 * finding.seconds);
    add_finding(explanation, &unsteady, finding);
}

void aie_add_findings(struct aie_explanation *explanation, struct page *page)
{
    for (enum aie_cause cause = AIE_CAUSE_COMPUTE; cause < AIE_CAUSE_COUNT; cause++)
        add_cause(explanation, cause, page);
    add_memory_tiles(explanation, &conflicts, share_of_conflicts, aie_event_names[AIE_CONFLICT], page);
    add_memory_tiles(explanation, &tile_stalls, share_of_tile_stalls, "stalled", page);
    add_outside(explanation, page);
    add_unsteady(explanation, page);
}
