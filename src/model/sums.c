#include "model/sums.h"

enum { PAGE_LABELS = PACKED_MAX_VALUES };
enum { HITS, LATENCY, STALL, IDLE, SUM_COUNT };
/* A checkpoint is due after this many items, and this many more for each page that it must pack or point to. */
enum { LEAST_ITEMS = 2048, ITEMS_FOR_CHANGED_PAGE = 8 * PAGE_LABELS, ITEMS_FOR_PAGE = 16 };

struct running_page {
    int64_t sums[SUM_COUNT][PAGE_LABELS];
    int64_t styles[PAGE_LABELS], leads[PAGE_LABELS];
    bool has_changed;
};

struct sums_page {
    struct packed_column columns[SUM_COUNT];
    packed_word words[];
};

static NEVER_INLINE struct running_page *start_changing(struct sums *sums, size_t number)
{
    while (sums->running.count <= number)
        if (!ARRAY_PUSH(&sums->running, NULL))
            return NULL;
    struct running_page **page = &sums->running.items[number];
    if (!*page)
        *page = calloc(1, sizeof **page);
    if (!*page)
        return NULL;
    (*page)->has_changed = true;
    sums->changed_pages++;
    return *page;
}

static ALWAYS_INLINE void add_run(struct running_page *restrict page, size_t row, const struct item_columns *items,
                                  size_t first, size_t count)
{
    const int64_t *restrict durations = items->duration + first, *restrict stalls = items->stall + first,
                            *restrict idles = items->detail + first, *restrict styles = items->style + first;
    for (size_t i = 0; i < count; i++) {
        page->sums[HITS][row + i]++;
        page->sums[LATENCY][row + i] = wrapping_add(page->sums[LATENCY][row + i], durations[i]);
        page->sums[STALL][row + i] = wrapping_add(page->sums[STALL][row + i], stalls[i]);
        page->sums[IDLE][row + i] = wrapping_add(page->sums[IDLE][row + i], idles[i]);
        int64_t lead = page->leads[row + i], held = page->styles[row + i], style = styles[i];
        held = lead ? held : style;
        page->styles[row + i] = held;
        page->leads[row + i] = lead + (held == style ? 1 : -1);
    }
}

/* How many labels count up from the first, `limit` at most. Code mostly runs straight on. */
static ALWAYS_INLINE size_t run_length(const int64_t *labels, size_t limit)
{
    size_t length = 1;
    for (; length + PACKED_LANES <= limit; length += PACKED_LANES) {
        packed_word steps = *(const packed_word *)(labels + length) - *(const packed_word *)(labels + length - 1) - 1;
        if (steps[0] | steps[1] | steps[2] | steps[3])
            break;
    }
    while (length < limit && labels[length] == labels[length - 1] + 1)
        length++;
    return length;
}

static ALWAYS_INLINE void add_items_loop(struct sums *sums, const struct item_columns *items, bool *ok)
{
    for (size_t i = 0, length; i < items->count; i += length) {
        size_t number = (size_t)items->label[i] / PAGE_LABELS, row = (size_t)items->label[i] % PAGE_LABELS;
        struct running_page *page = number < sums->running.count ? sums->running.items[number] : NULL;
        if (!page || !page->has_changed)
            page = start_changing(sums, number);
        if (!page)
            return;
        length = run_length(items->label + i, MIN(items->count - i, PAGE_LABELS - row));
        add_run(page, row, items, i, length);
    }
    *ok = true;
}

static DEFINE_WITH_VECTORS(add_items, (struct sums * sums, const struct item_columns *items, bool *ok),
                           (sums, items, ok));

bool sums_add(struct sums *sums, const struct item_columns *items)
{
    bool ok = false;
    add_items(sums, items, &ok);
    sums->items_since += items->count;
    return ok;
}

static const struct sums_page *pack_page(const struct running_page *running, struct slab *slab)
{
    struct packed_column columns[SUM_COUNT];
    packed_word words[SUM_COUNT * PAGE_LABELS / PACKED_LANES];
    size_t word_count = 0;
    for (size_t sum = 0; sum < SUM_COUNT; sum++)
        packed_write(running->sums[sum], PAGE_LABELS, &columns[sum], words, &word_count);
    struct sums_page *page = slab_alloc(slab, sizeof *page + word_count * sizeof *words);
    if (page) {
        memcpy(page->columns, columns, sizeof columns);
        memcpy(page->words, words, word_count * sizeof *words);
    }
    return page;
}

/* Number 0 is before the first item. */
static const struct sums_checkpoint *checkpoint_at(const struct sums *sums, size_t number)
{
    static const struct sums_checkpoint start;
    return number ? &sums->checkpoints.items[number - 1] : &start;
}

static const struct sums_page *page_of(const struct sums_checkpoint *checkpoint, size_t number)
{
    return number < checkpoint->page_count ? checkpoint->pages[number] : NULL;
}

bool sums_keep(struct sums *sums, size_t count, struct slab *slab)
{
    size_t page_count = sums->running.count;
    if (sums->items_since < LEAST_ITEMS + sums->changed_pages * ITEMS_FOR_CHANGED_PAGE + page_count * ITEMS_FOR_PAGE)
        return true;
    const struct sums_page **pages = slab_alloc(slab, page_count * sizeof *pages);
    for (size_t i = 0; pages && i < page_count; i++) {
        struct running_page *running = sums->running.items[i];
        pages[i] = page_of(checkpoint_at(sums, sums->checkpoints.count), i);
        if (!running || !running->has_changed)
            continue;
        pages[i] = pack_page(running, slab);
        if (!pages[i])
            return false;
        running->has_changed = false;
    }
    sums->changed_pages = sums->items_since = 0;
    return pages && ARRAY_PUSH(&sums->checkpoints, (struct sums_checkpoint){count, page_count, pages});
}

void sums_finish(struct sums *sums, void (*vote)(void *user, size_t label, struct style_vote vote), void *user)
{
    for (size_t number = 0; number < sums->running.count; number++) {
        struct running_page *page = sums->running.items[number];
        for (size_t row = 0; page && vote && row < PAGE_LABELS; row++)
            if (page->sums[HITS][row])
                vote(user, number * PAGE_LABELS + row, (struct style_vote){page->styles[row], page->leads[row]});
        free(page);
    }
    free(sums->running.items);
    sums->running.items = NULL;
    sums->running.count = sums->running.capacity = 0;
}

void sums_free(struct sums *sums)
{
    sums_finish(sums, NULL, NULL);
    free(sums->checkpoints.items);
}

/* The number of the last checkpoint at or before an index. */
static size_t checkpoint_before(const struct sums *sums, size_t index)
{
    size_t number;
    PARTITION_POINT(number, sums->checkpoints.count, i, sums->checkpoints.items[i].index <= index);
    return number;
}

static size_t distance(size_t a, size_t b)
{
    return a < b ? b - a : a - b;
}

static const struct sums_checkpoint *checkpoint_near(const struct sums *sums, size_t index)
{
    size_t number = checkpoint_before(sums, index);
    const struct sums_checkpoint *before = checkpoint_at(sums, number),
                                 *after = checkpoint_at(sums, MIN(number + 1, sums->checkpoints.count));
    return distance(after->index, index) < index - before->index ? after : before;
}

/* False if scanning the run itself is less work. */
static bool bracket(const struct sums *sums, size_t first, size_t end, const struct sums_checkpoint **from,
                    const struct sums_checkpoint **to)
{
    *from = checkpoint_near(sums, first);
    *to = checkpoint_near(sums, end);
    return distance((*from)->index, first) + distance((*to)->index, end) < end - first;
}

static ALWAYS_INLINE void add_totals(tks_gpu_totals *totals, uint64_t sign, int64_t hits, int64_t latency,
                                     int64_t stall, int64_t idle)
{
    totals->hits += sign * (uint64_t)hits;
    totals->latency = wrapping_add(totals->latency, (int64_t)(sign * (uint64_t)latency));
    totals->stall = wrapping_add(totals->stall, (int64_t)(sign * (uint64_t)stall));
    totals->idle = wrapping_add(totals->idle, (int64_t)(sign * (uint64_t)idle));
}

static ALWAYS_INLINE void scan_with_sign(const struct series *series, size_t at, size_t end, uint64_t sign,
                                         tks_gpu_totals *totals)
{
    struct series_group group;
    for (; at < end; at = group.first + group.count) {
        series_read_group(series, at, READ_DURATION | READ_LABEL | READ_DETAIL, &group);
        for (size_t i = at - group.first, count = MIN(group.count, end - group.first); i < count; i++)
            add_totals(&totals[group.label[i]], sign, 1, group.duration[i], group.stall[i], group.detail[i]);
    }
}

/* Scanning backwards takes away. */
static void scan_totals(const struct series *series, size_t from, size_t to, tks_gpu_totals *totals)
{
    if (from < to)
        scan_with_sign(series, from, to, 1, totals);
    else
        scan_with_sign(series, to, from, UINT64_MAX, totals);
}

static ALWAYS_INLINE void add_page(const struct sums_page *page, uint64_t sign, tks_gpu_totals *totals, size_t count)
{
    int64_t values[SUM_COUNT][PAGE_LABELS];
    for (size_t sum = 0; page && sum < SUM_COUNT; sum++)
        packed_read(page->columns[sum], page->words, 0, PAGE_LABELS, values[sum]);
    for (size_t i = 0; page && i < count; i++)
        add_totals(&totals[i], sign, values[HITS][i], values[LATENCY][i], values[STALL][i], values[IDLE][i]);
}

static ALWAYS_INLINE void add_difference_loop(const struct sums_checkpoint *from, const struct sums_checkpoint *to,
                                              tks_gpu_totals *totals, size_t label_count)
{
    for (size_t number = 0, first = 0; number < to->page_count; number++, first += PAGE_LABELS) {
        if (page_of(from, number) == page_of(to, number))
            continue;
        add_page(page_of(to, number), 1, totals + first, MIN(label_count - first, PAGE_LABELS));
        add_page(page_of(from, number), UINT64_MAX, totals + first, MIN(label_count - first, PAGE_LABELS));
    }
}

static DEFINE_WITH_VECTORS(add_difference,
                           (const struct sums_checkpoint *from, const struct sums_checkpoint *to,
                            tks_gpu_totals *totals, size_t label_count),
                           (from, to, totals, label_count));

void sums_totals(const struct sums *sums, const struct series *series, size_t first, size_t end, tks_gpu_totals *totals,
                 size_t label_count)
{
    const struct sums_checkpoint *from, *to;
    if (!bracket(sums, first, end, &from, &to)) {
        scan_totals(series, first, end, totals);
        return;
    }
    add_difference(from, to, totals, label_count);
    scan_totals(series, first, from->index, totals);
    scan_totals(series, to->index, end, totals);
}

static size_t hits_at(const struct sums_checkpoint *checkpoint, size_t label)
{
    const struct sums_page *page = page_of(checkpoint, label / PAGE_LABELS);
    return page ? (size_t)packed_value(page->columns[HITS], page->words, label % PAGE_LABELS) : 0;
}

/* Scanning backwards takes away, modulo SIZE_MAX + 1. */
static size_t scan_count(const struct series *series, size_t from, size_t to, int64_t label)
{
    size_t count = 0;
    struct series_group group;
    for (size_t at = MIN(from, to), end = MAX(from, to); at < end;) {
        int64_t low, high;
        series_label_bounds(series, at, &low, &high);
        if (label < low || label > high) {
            at += SERIES_BLOCK_ITEMS - at % SERIES_BLOCK_ITEMS;
            continue;
        }
        series_read_group(series, at, READ_LABEL, &group);
        for (size_t i = at - group.first, limit = MIN(group.count, end - group.first); i < limit; i++)
            count += group.label[i] == label;
        at = group.first + group.count;
    }
    return from < to ? count : -count;
}

size_t sums_count(const struct sums *sums, const struct series *series, size_t first, size_t end, int64_t label)
{
    const struct sums_checkpoint *from, *to;
    if (label < series->low_label || label > series->high_label)
        return 0;
    if (!bracket(sums, first, end, &from, &to))
        return scan_count(series, first, end, label);
    return hits_at(to, (size_t)label) - hits_at(from, (size_t)label) + scan_count(series, first, from->index, label) +
           scan_count(series, to->index, end, label);
}

/* Whether one of the labels occurs between two checkpoints. */
static bool occurs_between(const struct sums *sums, size_t first, size_t second, const struct label_set *labels)
{
    const struct sums_checkpoint *from = checkpoint_at(sums, first), *to = checkpoint_at(sums, second);
    for (size_t place = 0; place < labels->sorted.count;) {
        size_t label = labels->sorted.items[place++], page = label / PAGE_LABELS;
        if (page_of(from, page) == page_of(to, page))
            place = label_set_place(labels, (page + 1) * PAGE_LABELS);
        else if (hits_at(from, label) != hits_at(to, label))
            return true;
    }
    return false;
}

static bool scan_for(const struct series *series, size_t first, size_t end, const struct label_set *labels,
                     bool backwards, size_t *found)
{
    struct series_group group;
    while (first < end) {
        size_t at = backwards ? end - 1 : first;
        int64_t low, high;
        series_label_bounds(series, at, &low, &high);
        bool may_match = label_set_has_any(labels, low, high);
        size_t size = may_match ? SERIES_GROUP_ITEMS : SERIES_BLOCK_ITEMS;
        size_t from = MAX(at - at % size, first), to = MIN(at - at % size + size, end);
        if (may_match)
            series_read_group(series, at, READ_LABEL, &group);
        for (size_t step = 0; may_match && step < to - from; step++) {
            *found = backwards ? to - 1 - step : from + step;
            if (labels->has[group.label[*found - group.first]])
                return true;
        }
        *(backwards ? &end : &first) = backwards ? from : to;
    }
    return false;
}

struct finding {
    const struct sums *sums;
    const struct series *series;
    size_t first, end;
    const struct label_set *labels;
    bool backwards;
    size_t *found;
};

/* Searches from checkpoint `low` to checkpoint `high`, by halves. One past the last stands for the series' end. */
static bool find_between(const struct finding *finding, size_t low, size_t high)
{
    const struct sums *sums = finding->sums;
    bool is_counted = high <= sums->checkpoints.count;
    if (is_counted && !occurs_between(sums, low, high, finding->labels))
        return false;
    if (low + 1 == high)
        return scan_for(finding->series, MAX(finding->first, checkpoint_at(sums, low)->index),
                        is_counted ? MIN(finding->end, checkpoint_at(sums, high)->index) : finding->end,
                        finding->labels, finding->backwards, finding->found);
    size_t middle = is_counted ? (low + high) / 2 : high - 1;
    return finding->backwards ? find_between(finding, middle, high) || find_between(finding, low, middle)
                              : find_between(finding, low, middle) || find_between(finding, middle, high);
}

bool sums_find(const struct sums *sums, const struct series *series, size_t first, size_t end,
               const struct label_set *labels, bool backwards, size_t *found)
{
    return first < end && label_set_has_any(labels, series->low_label, series->high_label) &&
           find_between(&(struct finding){sums, series, first, end, labels, backwards, found},
                        checkpoint_before(sums, first), checkpoint_before(sums, end - 1) + 1);
}
