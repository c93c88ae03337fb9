#include "model/summary.h"

#include "model/vectors.h"

/* Time by style, the stall in that, and time by channel. Only the entries of `styles` are set. */
struct tally {
    float time[MODEL_MAX_STYLES], stall[MODEL_MAX_STYLES];
    float channels[1 + MODEL_CHANNELS]; /* the first is for what has none */
    style_set styles;
};

static ALWAYS_INLINE uint8_t share_of(float part, float whole)
{
    return (uint8_t)(((int32_t)(MIN(part / whole, 1) * 2 * UINT8_MAX) + 1) / 2);
}

static ALWAYS_INLINE void settle(struct summary_node *node, const struct tally *tally)
{
    float weight = -1, busy = 0;
    int leader = 0;
    for (style_set left = tally->styles; left; left &= left - 1) {
        int style = __builtin_ctzll(left);
        leader = tally->time[style] > weight ? style : leader;
        weight = tally->time[style] > weight ? tally->time[style] : weight;
    }
    for (size_t i = 0; i < MODEL_CHANNELS; i++)
        busy += tally->channels[1 + i];
    node->style = (uint8_t)leader;
    node->weight = weight;
    node->busy = busy;
    node->stalled = weight > 0 ? share_of(tally->stall[leader], weight) : 0;
    for (size_t i = 0; busy > 0 && i < MODEL_CHANNELS; i++)
        node->shares[i] = share_of(tally->channels[1 + i], busy);
}

static ALWAYS_INLINE struct summary_node span_of(const int64_t *starts, const int64_t *durations, size_t count)
{
    int64_t start = INT64_MAX, end = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        start = MIN(start, starts[i]);
        end = MAX(end, item_end(starts[i], durations[i]));
    }
    return (struct summary_node){.start = start, .end = end};
}

struct style_sums {
    uint64_t time[MODEL_MAX_STYLES], stall[MODEL_MAX_STYLES];
};

/* `sums` is zero before and after. */
static ALWAYS_INLINE style_set summarise_leaf(const struct item_columns *items, size_t first, size_t count,
                                              const struct item_rules *rules, struct style_sums *sums,
                                              struct summary_node *leaf)
{
    const int64_t *durations = items->duration + first, *stalls = items->stall + first, *styles = items->style + first;
    int64_t times[SUMMARY_LEAF_ITEMS], stalled[SUMMARY_LEAF_ITEMS];
    style_set used = 0;
    for (size_t i = 0; i < count; i++) {
        times[i] = MAX(durations[i], 0);
        stalled[i] = item_stall(durations[i], stalls[i]);
        used |= (style_set)1 << styles[i];
    }
    for (size_t i = 0; i < count; i++) {
        sums->time[styles[i]] += (uint64_t)times[i];
        sums->stall[styles[i]] += (uint64_t)stalled[i];
    }
    struct tally tally;
    tally.styles = used;
    memset(tally.channels, 0, sizeof tally.channels);
    for (style_set left = tally.styles; left; left &= left - 1) {
        int style = __builtin_ctzll(left);
        tally.time[style] = (float)(int64_t)(sums->time[style] & INT64_MAX);
        tally.stall[style] = (float)(int64_t)(sums->stall[style] & (rules->is_wait[style] ? 0 : INT64_MAX));
        tally.channels[rules->channels[style]] += MAX(tally.time[style] - tally.stall[style], 0);
        sums->time[style] = sums->stall[style] = 0;
    }
    *leaf = span_of(items->start + first, durations, count);
    settle(leaf, &tally);
    return tally.styles;
}

static ALWAYS_INLINE void summary_of_slices_loop(const struct item_columns *items, const struct item_rules *rules,
                                                 struct summary_node *leaves, style_set *styles)
{
    struct style_sums sums = {0};
    size_t first = 0;
    /* A constant count gives loops without a remainder. */
    for (; first + SUMMARY_LEAF_ITEMS <= items->count; first += SUMMARY_LEAF_ITEMS)
        *styles |= summarise_leaf(items, first, SUMMARY_LEAF_ITEMS, rules, &sums, leaves++);
    if (first < items->count)
        *styles |= summarise_leaf(items, first, items->count % SUMMARY_LEAF_ITEMS, rules, &sums, leaves);
}

DEFINE_WITH_VECTORS(summary_of_slices,
                    (const struct item_columns *items, const struct item_rules *rules, struct summary_node *leaves,
                     style_set *styles),
                    (items, rules, leaves, styles));

void summary_of_counter(const struct item_columns *items, struct summary_node *leaves)
{
    for (size_t first = 0; first < items->count; first += SUMMARY_LEAF_ITEMS, leaves++) {
        size_t count = MIN(items->count - first, SUMMARY_LEAF_ITEMS);
        *leaves = span_of(items->start + first, items->duration + first, count);
        leaves->low = leaves->high = (float)items->detail[first];
        for (size_t i = first; i < first + count; i++) {
            leaves->low = MIN(leaves->low, (float)items->detail[i]);
            leaves->high = MAX(leaves->high, (float)items->detail[i]);
        }
    }
}

struct summary_node summary_join(const struct summary_node *children, size_t count, bool is_counter)
{
    struct summary_node node = {.start = INT64_MAX, .end = INT64_MIN};
    struct tally tally = {0};
    for (const struct summary_node *child = children; child < children + count; child++) {
        node.start = MIN(node.start, child->start);
        node.end = MAX(node.end, child->end);
        if (is_counter) {
            node.low = child == children ? child->low : MIN(node.low, child->low);
            node.high = child == children ? child->high : MAX(node.high, child->high);
            continue;
        }
        tally.time[child->style] += child->weight;
        tally.stall[child->style] += child->weight * (float)child->stalled / UINT8_MAX;
        tally.styles |= (style_set)1 << child->style;
        float step = child->busy / UINT8_MAX;
        for (size_t i = 0; i < MODEL_CHANNELS; i++)
            tally.channels[1 + i] += step * (float)child->shares[i];
    }
    if (!is_counter)
        settle(&node, &tally);
    return node;
}
