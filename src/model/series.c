#include "model/series.h"

#include "base/bytes.h"

enum { COLUMNS = sizeof(struct model_item) / sizeof(int64_t) };

struct series_block {
    int64_t bases[COLUMNS];
    uint8_t widths[COLUMNS];
    uint8_t bytes[]; /* column after column, each value less its column's base */
};

static ALWAYS_INLINE int64_t *cell(const struct model_item *items, size_t row, size_t column)
{
    return (int64_t *)((char *)&items[row] + column * sizeof(int64_t));
}

/* `width` is a constant at each call, so the copies become single loads and stores. */
static ALWAYS_INLINE void pack_column(uint8_t *to, size_t width, int64_t base, const struct model_item *items,
                                      size_t count, size_t column)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t value = (uint64_t)*cell(items, i, column) - (uint64_t)base;
        memcpy(to + i * width, &value, width);
    }
}

static ALWAYS_INLINE void unpack_column(const uint8_t *from, size_t width, int64_t base, struct model_item *items,
                                        size_t count, size_t column)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t value = 0;
        memcpy(&value, from + i * width, width);
        *cell(items, i, column) = (int64_t)(value + (uint64_t)base);
    }
}

static struct series_block *pack_block(const struct model_item *items, size_t count)
{
    struct series_block header;
    size_t row_bytes = 0;
    for (size_t column = 0; column < COLUMNS; column++) {
        int64_t low = INT64_MAX, high = INT64_MIN;
        for (size_t i = 0; i < count; i++) {
            low = MIN(low, *cell(items, i, column));
            high = MAX(high, *cell(items, i, column));
        }
        uint64_t range = (uint64_t)high - (uint64_t)low;
        header.bases[column] = low;
        header.widths[column] = range == 0            ? 0
                                : range <= UINT8_MAX  ? 1
                                : range <= UINT16_MAX ? 2
                                : range <= UINT32_MAX ? 4
                                                      : 8;
        row_bytes += header.widths[column];
    }
    struct series_block *block = malloc(sizeof *block + row_bytes * count);
    if (!block)
        return NULL;
    memcpy(block, &header, offsetof(struct series_block, bytes));
    uint8_t *to = block->bytes;
    for (size_t column = 0; column < COLUMNS; to += block->widths[column++] * count) {
        if (block->widths[column] == 1)
            pack_column(to, 1, block->bases[column], items, count, column);
        else if (block->widths[column] == 2)
            pack_column(to, 2, block->bases[column], items, count, column);
        else if (block->widths[column] == 4)
            pack_column(to, 4, block->bases[column], items, count, column);
        else if (block->widths[column] == 8)
            pack_column(to, 8, block->bases[column], items, count, column);
    }
    return block;
}

size_t series_read(const struct series *series, size_t first, size_t count, struct model_item *items)
{
    const struct series_block *block = series->blocks.items[first / SERIES_BLOCK_ITEMS];
    size_t skipped = first % SERIES_BLOCK_ITEMS, rows = MIN(series->count - (first - skipped), SERIES_BLOCK_ITEMS);
    count = MIN(count, rows - skipped);
    const uint8_t *from = block->bytes;
    for (size_t column = 0; column < COLUMNS; from += block->widths[column++] * rows) {
        if (block->widths[column] == 0)
            unpack_column(from, 0, block->bases[column], items, count, column);
        else if (block->widths[column] == 1)
            unpack_column(from + skipped, 1, block->bases[column], items, count, column);
        else if (block->widths[column] == 2)
            unpack_column(from + skipped * 2, 2, block->bases[column], items, count, column);
        else if (block->widths[column] == 4)
            unpack_column(from + skipped * 4, 4, block->bases[column], items, count, column);
        else
            unpack_column(from + skipped * 8, 8, block->bases[column], items, count, column);
    }
    return count;
}

struct model_item series_item(const struct series *series, size_t index)
{
    struct model_item item = {0};
    series_read(series, index, 1, &item);
    return item;
}

/* Time by style, the stall in that, and time by channel. */
struct tally {
    float time[MODEL_MAX_STYLES], stall[MODEL_MAX_STYLES], channels[MODEL_CHANNELS];
    uint32_t styles;
};

static uint8_t share_of(float part, float whole)
{
    return whole > 0 ? (uint8_t)(((unsigned)(MIN(part / whole, 1) * 2 * UINT8_MAX) + 1) / 2) : 0;
}

static void settle(struct series_node *node, const struct tally *tally)
{
    node->weight = -1;
    for (uint32_t left = tally->styles; left; left &= left - 1) {
        int style = __builtin_ctz(left);
        node->style = tally->time[style] > node->weight ? (uint8_t)style : node->style;
        node->weight = MAX(node->weight, tally->time[style]);
    }
    node->stalled = share_of(tally->stall[node->style], node->weight);
    for (size_t i = 0; i < MODEL_CHANNELS; i++)
        node->busy += tally->channels[i];
    for (size_t i = 0; i < MODEL_CHANNELS; i++)
        node->shares[i] = share_of(tally->channels[i], node->busy);
}

static struct series_node summarise_slices(const struct model_item *items, size_t count,
                                           const struct series_rules *rules, uint32_t *all_styles)
{
    struct series_node node = {.start = INT64_MAX, .end = INT64_MIN};
    struct tally tally = {0};
    for (const struct model_item *item = items; item < items + count; item++) {
        node.start = MIN(node.start, item->start);
        node.end = MAX(node.end, model_item_end(item));
        tally.time[item->style] += (float)MAX(item->duration, 0);
        tally.stall[item->style] += (float)model_item_stall(item, rules);
        tally.styles |= 1u << item->style;
    }
    for (uint32_t left = tally.styles; left; left &= left - 1) {
        int style = __builtin_ctz(left);
        if (rules->channels[style])
            tally.channels[rules->channels[style] - 1] += tally.time[style] - tally.stall[style];
    }
    settle(&node, &tally);
    *all_styles |= tally.styles;
    return node;
}

static struct series_node summarise_counter(const struct model_item *items, size_t count)
{
    struct series_node node = {
        .start = INT64_MAX, .end = INT64_MIN, .low = (float)items->detail, .high = (float)items->detail};
    for (const struct model_item *item = items; item < items + count; item++) {
        node.start = MIN(node.start, item->start);
        node.end = MAX(node.end, model_item_end(item));
        node.low = MIN(node.low, (float)item->detail);
        node.high = MAX(node.high, (float)item->detail);
    }
    return node;
}

bool series_pack(const struct model_item *items, size_t count, bool is_counter, const struct series_rules *rules,
                 struct series_batch *batch)
{
    *batch = (struct series_batch){.block = pack_block(items, count), .count = count};
    for (size_t i = 0; i < count; i += SERIES_GROUP_ITEMS) {
        size_t size = MIN(count - i, SERIES_GROUP_ITEMS);
        batch->nodes[i / SERIES_GROUP_ITEMS] =
            is_counter ? summarise_counter(items + i, size) : summarise_slices(items + i, size, rules, &batch->styles);
    }
    for (size_t i = 0; i < count; i++) {
        batch->highest_stack = MAX(batch->highest_stack, items[i].stack);
        batch->highest = MAX(batch->highest, items[i].detail);
    }
    return batch->block != NULL;
}

/* A parent takes the style that leads its children, by their weights. */
static struct series_node join_nodes(const struct series_node *children, bool is_counter)
{
    struct series_node node = {.start = INT64_MAX, .end = INT64_MIN};
    struct tally tally = {0};
    for (const struct series_node *child = children; child < children + SERIES_FANOUT; child++) {
        node.start = MIN(node.start, child->start);
        node.end = MAX(node.end, child->end);
        if (is_counter) {
            node.low = child == children ? child->low : MIN(node.low, child->low);
            node.high = child == children ? child->high : MAX(node.high, child->high);
            continue;
        }
        tally.time[child->style] += child->weight;
        tally.stall[child->style] += child->weight * (float)child->stalled / UINT8_MAX;
        tally.styles |= 1u << child->style;
        for (size_t i = 0; i < MODEL_CHANNELS; i++)
            tally.channels[i] += child->busy * (float)child->shares[i] / UINT8_MAX;
    }
    if (!is_counter)
        settle(&node, &tally);
    return node;
}

bool series_append(struct series *series, const struct series_batch *batch)
{
    size_t added = (batch->count + SERIES_GROUP_ITEMS - 1) / SERIES_GROUP_ITEMS;
    if (!ARRAY_RESERVE(&series->blocks, series->blocks.count + 1) ||
        !ARRAY_APPEND(&series->nodes[0], batch->nodes, added)) {
        free(batch->block);
        return false;
    }
    for (size_t i = 0; i < added; i++) {
        bool is_first = series->count == 0 && i == 0;
        series->start = is_first ? batch->nodes[i].start : MIN(series->start, batch->nodes[i].start);
        series->end = is_first ? batch->nodes[i].end : MAX(series->end, batch->nodes[i].end);
    }
    series->blocks.items[series->blocks.count++] = batch->block;
    series->count += batch->count;
    series->styles |= batch->styles;
    series->stack_height = (uint8_t)MAX(series->stack_height, batch->highest_stack + 1);
    series->highest = MAX(series->highest, batch->highest);
    for (size_t level = 0; level + 1 < SERIES_MAX_HEIGHT; level++) {
        size_t joined = series->nodes[level + 1].count * SERIES_FANOUT;
        if (series->nodes[level].count < joined + SERIES_FANOUT)
            break;
        if (!ARRAY_PUSH(&series->nodes[level + 1], join_nodes(series->nodes[level].items + joined, series->is_counter)))
            return false;
    }
    return true;
}

void series_free(struct series *series)
{
    for (size_t i = 0; i < series->blocks.count; i++)
        free(series->blocks.items[i]);
    free(series->blocks.items);
    for (size_t level = 0; level < SERIES_MAX_HEIGHT; level++)
        free(series->nodes[level].items);
}

static bool walk_nodes(const struct series *series, struct series_walk *walk, size_t level, size_t first, size_t end)
{
    for (size_t step = first; step < end; step++) {
        size_t index = walk->backwards ? end - 1 - (step - first) : step;
        const struct series_node *node = &series->nodes[level].items[index];
        if (node->end < walk->from || node->start > walk->to)
            continue;
        if (node->end - node->start < walk->grain) {
            walk->node(walk, node);
        } else if (level > 0) {
            if (!walk_nodes(series, walk, level - 1, index * SERIES_FANOUT, (index + 1) * SERIES_FANOUT))
                return false;
        } else {
            struct model_item items[SERIES_GROUP_ITEMS];
            size_t count = series_read(series, index * SERIES_GROUP_ITEMS, SERIES_GROUP_ITEMS, items);
            if (!walk->items(walk, items, count, index * SERIES_GROUP_ITEMS))
                return false;
        }
    }
    return true;
}

bool series_walk(const struct series *series, struct series_walk *walk)
{
    /* The summary is a forest: each level ends in nodes that have no parent yet. */
    for (size_t step = 0; step < SERIES_MAX_HEIGHT; step++) {
        size_t level = walk->backwards ? step : SERIES_MAX_HEIGHT - 1 - step;
        size_t with_parent = level + 1 < SERIES_MAX_HEIGHT ? series->nodes[level + 1].count * SERIES_FANOUT : 0;
        if (!walk_nodes(series, walk, level, with_parent, series->nodes[level].count))
            return false;
    }
    return true;
}
