#include "model/series.h"

_Static_assert(SERIES_BLOCK_ITEMS == (int)PACKED_MAX_VALUES, "a block's column is packed in one piece");

/* So that no word lies across two cache lines. */
enum { WORDS_OFFSET = (sizeof(struct series_block) + SLAB_ALIGNMENT - 1) / SLAB_ALIGNMENT * SLAB_ALIGNMENT };

static int64_t wrapping_subtract(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

static ALWAYS_INLINE void shrink_times_loop(const struct item_columns *items, const struct summary_node *groups,
                                            int64_t *restrict gaps, int64_t *restrict rests)
{
    const int64_t *starts = items->start, *durations = items->duration, *stalls = items->stall;
    size_t count = items->count;
    for (size_t i = 0; i < count; i++)
        rests[i] = wrapping_subtract(durations[i], stalls[i]);
    for (size_t i = 1; i < count; i++)
        gaps[i] = wrapping_subtract(starts[i], wrapping_add(starts[i - 1], durations[i - 1]));
    for (size_t i = 0; i < count; i += SERIES_GROUP_ITEMS)
        gaps[i] = wrapping_subtract(starts[i], groups[i / SERIES_GROUP_ITEMS].start);
}

static DEFINE_WITH_VECTORS(shrink_times,
                           (const struct item_columns *items, const struct summary_node *groups, int64_t *gaps,
                            int64_t *rests),
                           (items, groups, gaps, rests));

static int64_t highest_of(const int64_t *values, size_t count)
{
    int64_t highest = 0;
    for (size_t i = 0; i < count; i++)
        highest = MAX(highest, values[i]);
    return highest;
}

void series_pack(const struct item_columns *items, bool is_counter, const struct item_rules *rules,
                 struct series_batch *batch)
{
    size_t count = items->count, padded = (count + PACKED_LANES - 1) / PACKED_LANES * PACKED_LANES;
    struct series_block *block = &batch->block;
    batch->count = count;
    batch->word_count = batch->styles = 0;
    if (is_counter)
        summary_of_counter(items, block->groups);
    else
        summary_of_slices(items, rules, block->groups, &batch->styles);
    batch->node = summary_join(block->groups, (count + SERIES_GROUP_ITEMS - 1) / SERIES_GROUP_ITEMS, is_counter);

    _Alignas(packed_word) int64_t gaps[SERIES_BLOCK_ITEMS], rests[SERIES_BLOCK_ITEMS];
    shrink_times(items, block->groups, gaps, rests);
    for (size_t field = 0; field < ITEM_FIELDS; field++) {
        int64_t *values = field == ITEM_START ? gaps : field == ITEM_DURATION ? rests : items->fields[field];
        for (size_t i = count; i < padded; i++)
            values[i] = values[0];
        packed_write(values, padded, &block->columns[field], batch->words, &batch->word_count);
    }
    struct packed_column stacks = block->columns[ITEM_STACK];
    batch->highest_stack =
        stacks.width <= 1 ? stacks.base + (int64_t)packed_reach(stacks) : highest_of(items->stack, count);
    batch->highest = is_counter ? highest_of(items->detail, count) : 0;
}

static void widen_bounds(struct series *series, const struct series_batch *batch)
{
    int64_t low, high;
    series_label_bounds(series, series->count, &low, &high);
    bool is_first = series->count == 0;
    series->start = is_first ? batch->node.start : MIN(series->start, batch->node.start);
    series->end = is_first ? batch->node.end : MAX(series->end, batch->node.end);
    series->low_label = is_first ? low : MIN(series->low_label, low);
    series->high_label = is_first ? high : MAX(series->high_label, high);
    series->styles |= batch->styles;
    series->stack_height = (uint8_t)MAX(series->stack_height, batch->highest_stack + 1);
    series->highest = MAX(series->highest, batch->highest);
}

bool series_append(struct series *series, const struct series_batch *batch, struct slab *slab)
{
    size_t word_bytes = batch->word_count * sizeof(packed_word);
    struct series_block *block = slab_alloc(slab, WORDS_OFFSET + word_bytes);
    if (!block || !ARRAY_RESERVE(&series->blocks, series->blocks.count + 1) ||
        !ARRAY_PUSH(&series->nodes[0], batch->node))
        return false;
    *block = batch->block;
    memcpy((char *)block + WORDS_OFFSET, batch->words, word_bytes);
    series->blocks.items[series->blocks.count++] = block;
    widen_bounds(series, batch);
    series->count += batch->count;
    for (size_t level = 0; level + 1 < SERIES_MAX_HEIGHT; level++) {
        size_t joined = series->nodes[level + 1].count * SERIES_FANOUT;
        if (series->nodes[level].count < joined + SERIES_FANOUT)
            break;
        if (!ARRAY_PUSH(&series->nodes[level + 1],
                        summary_join(series->nodes[level].items + joined, SERIES_FANOUT, series->is_counter)))
            return false;
    }
    return true;
}

void series_free(struct series *series)
{
    free(series->blocks.items);
    for (size_t level = 0; level < SERIES_MAX_HEIGHT; level++)
        free(series->nodes[level].items);
}

static ALWAYS_INLINE void read_fields(const struct series_block *block, size_t row, size_t count, unsigned fields,
                                      struct series_group *group)
{
    const packed_word *words = (const packed_word *)((const char *)block + WORDS_OFFSET);
    for (unsigned left = fields; left; left &= left - 1)
        packed_read(block->columns[__builtin_ctz(left)], words, row, count, group->fields[__builtin_ctz(left)]);
    for (size_t i = 0; (fields & 1 << ITEM_DURATION) && i < count; i++)
        group->duration[i] = wrapping_add(group->duration[i], group->stall[i]);
    if (!(fields & 1 << ITEM_START))
        return;
    int64_t time = block->groups[row / SERIES_GROUP_ITEMS].start;
    for (size_t i = 0; i < count; i++) {
        group->start[i] = wrapping_add(time, group->start[i]);
        time = wrapping_add(group->start[i], group->duration[i]);
    }
}

static ALWAYS_INLINE void series_read_group_loop(const struct series *series, size_t index, unsigned fields,
                                                 struct series_group *group)
{
    const struct series_block *block = series->blocks.items[index / SERIES_BLOCK_ITEMS];
    size_t first = group->first = index - index % SERIES_GROUP_ITEMS;
    size_t count = group->count = MIN(series->count - first, SERIES_GROUP_ITEMS);
    /* A constant count gives loops without a remainder. */
    if (count == SERIES_GROUP_ITEMS)
        read_fields(block, first % SERIES_BLOCK_ITEMS, SERIES_GROUP_ITEMS, fields, group);
    else
        read_fields(block, first % SERIES_BLOCK_ITEMS, count, fields, group);
}

DEFINE_WITH_VECTORS(series_read_group,
                    (const struct series *series, size_t index, unsigned fields, struct series_group *group),
                    (series, index, fields, group));

struct model_item series_item(const struct series *series, size_t index)
{
    struct series_group group;
    series_read_group(series, index, READ_ALL, &group);
    return series_group_item(&group, index - group.first);
}

static bool walk_nodes(const struct series *series, struct series_walk *walk, int level,
                       const struct summary_node *nodes, size_t first, size_t end);

/* A series' blocks lie among those of all others, so the processor cannot guess where the next one is. */
static void fetch_ahead(const struct series *series, const struct series_walk *walk, size_t index)
{
    enum { BLOCKS_AHEAD = 2, CACHE_LINE = 64, TYPICAL_BLOCK_BYTES = 1024 };
    if (walk->backwards || (index += BLOCKS_AHEAD) >= series->blocks.count)
        return;
    const struct summary_node *node = &series->nodes[0].items[index];
    int64_t span = node->end - node->start;
    if (node->start > walk->to || span < walk->grain)
        return;
    size_t size = sizeof(struct summary_node[SERIES_FANOUT]);
    if (walk->items && span / SERIES_FANOUT >= walk->grain / 2)
        size = TYPICAL_BLOCK_BYTES;
    for (size_t at = 0; at < size; at += CACHE_LINE)
        prefetch(series->blocks.items[index], at);
}

/* Level -1 is that of the groups. */
static bool open_node(const struct series *series, struct series_walk *walk, int level, size_t index)
{
    size_t first = index * SERIES_FANOUT, end = first + SERIES_FANOUT;
    if (level > 0)
        return walk_nodes(series, walk, level - 1, series->nodes[level - 1].items + first, first, end);
    if (level == 0) {
        fetch_ahead(series, walk, index);
        return walk_nodes(series, walk, -1, series->blocks.items[index]->groups, first,
                          MIN(end, (series->count + SERIES_GROUP_ITEMS - 1) / SERIES_GROUP_ITEMS));
    }
    if (!walk->items)
        return true;
    struct series_group group;
    series_read_group(series, index * SERIES_GROUP_ITEMS, walk->fields, &group);
    return walk->items(walk, &group);
}

/* `nodes` are those of this level from `first` to before `end`. */
static bool walk_nodes(const struct series *series, struct series_walk *walk, int level,
                       const struct summary_node *nodes, size_t first, size_t end)
{
    size_t size = (size_t)SERIES_GROUP_ITEMS << __builtin_ctz(SERIES_FANOUT) * (level + 1);
    for (size_t step = first; step < end; step++) {
        size_t index = walk->backwards ? end - 1 - (step - first) : step;
        const struct summary_node *node = &nodes[index - first];
        if (node->end < walk->from || node->start > walk->to)
            continue;
        if (node->end - node->start < walk->grain) {
            if (walk->node)
                walk->node(walk, node);
        } else if ((!walk->opens || walk->opens(walk, node, index * size, MIN((index + 1) * size, series->count))) &&
                   !open_node(series, walk, level, index)) {
            return false;
        }
    }
    return true;
}

bool series_walk(const struct series *series, struct series_walk *walk)
{
    /* The summary is a forest: each level ends in nodes that have no parent yet. */
    for (int step = 0; step < SERIES_MAX_HEIGHT; step++) {
        int level = walk->backwards ? step : SERIES_MAX_HEIGHT - 1 - step;
        size_t with_parent = level + 1 < SERIES_MAX_HEIGHT ? series->nodes[level + 1].count * SERIES_FANOUT : 0;
        size_t count = series->nodes[level].count;
        if (with_parent < count &&
            !walk_nodes(series, walk, level, series->nodes[level].items + with_parent, with_parent, count))
            return false;
    }
    return true;
}

struct runs {
    struct series_walk walk;
    void (*take)(void *user, size_t first, size_t end);
    void *user;
    size_t first, end; /* the run so far */
};

static void extend_run(struct runs *runs, size_t first, size_t end)
{
    if (first != runs->end) {
        if (runs->first < runs->end)
            runs->take(runs->user, runs->first, runs->end);
        runs->first = first;
    }
    runs->end = end;
}

static bool opens_unless_inside(struct series_walk *walk, const struct summary_node *node, size_t first, size_t end)
{
    bool is_inside = node->start >= walk->from && node->end <= walk->to;
    if (is_inside)
        extend_run((struct runs *)walk, first, end);
    return !is_inside;
}

static bool take_those_inside(struct series_walk *walk, const struct series_group *group)
{
    for (size_t i = 0; i < group->count; i++)
        if (group->start[i] >= walk->from && group->start[i] <= walk->to)
            extend_run((struct runs *)walk, group->first + i, group->first + i + 1);
    return true;
}

void series_runs(const struct series *series, int64_t from, int64_t to,
                 void (*take)(void *user, size_t first, size_t end), void *user)
{
    struct runs runs = {
        .walk = {from, to - 1, .opens = opens_unless_inside, .fields = READ_TIMES, .items = take_those_inside},
        .take = take,
        .user = user};
    series_walk(series, &runs.walk);
    if (runs.first < runs.end)
        take(user, runs.first, runs.end);
}
