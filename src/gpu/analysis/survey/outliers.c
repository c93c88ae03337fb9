/* All is in logarithms, so that a factor is a difference, and in medians, so that no single dispatch decides. */
#include "gpu/analysis/survey/outliers.h"

#include <math.h>

/* The engines of one real dispatch differ by about the first, so ranks may too. */
static const double least_rank_factor = 1.05, least_dispatch_factor = 1.3;
/* How many deviations a rank must lie out, and how many interquartile ranges a dispatch. */
static const double rank_deviations = 4, dispatch_ranges = 3;
/* For a normal distribution: the deviation over the median and over the 80th percentile of the distances from the
 * middle, and the error of a median over that of a mean. */
static const double deviation_per_median = 1.483, deviation_per_p80 = 0.780, error_of_median = 1.253;

struct item {
    struct gpu_measure measure;
    double level;    /* the logarithm of its value */
    double lead;     /* over the other ranks' dispatches of its size; NaN if they have none */
    uint32_t peer;   /* one of those */
    double excused;  /* the lead of its rank, if that is slow */
    double sort_key; /* whichever of these a step orders by */
};

/* The items of one rank, and their median. */
struct member {
    struct item *items;
    size_t count;
    double median;
};

/* The lists have room for an entry for each item. */
struct search {
    struct gpu_outliers *outliers;
    struct member *members;
    double *numbers;
};

static int by_number(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

static int by_key(const void *left, const void *right)
{
    const struct item *a = left, *b = right;
    int order = COMPARE(a->sort_key, b->sort_key);
    return order ? order : COMPARE(a->measure.subject, b->measure.subject);
}

static int by_rank(const void *left, const void *right)
{
    const struct item *a = left, *b = right;
    int order = COMPARE(a->measure.rank, b->measure.rank);
    return order ? order : by_key(a, b);
}

static int by_size(const void *left, const void *right)
{
    const struct item *a = left, *b = right;
    int order = COMPARE(a->measure.kernel, b->measure.kernel);
    return order ? order : COMPARE(a->measure.size, b->measure.size);
}

static int by_median(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    int order = COMPARE(a->median, b->median);
    return order ? order : COMPARE(a->items->measure.rank, b->items->measure.rank);
}

/* Between two numbers it is the lower. Sorts them. */
static double quantile(double *numbers, size_t count, double share)
{
    array_sort(numbers, count, sizeof *numbers, by_number);
    return numbers[(size_t)(share * (double)(count - 1))];
}

/* Of an even number, the lower one: half of a rank's dispatches are not enough to make it slow. */
static const struct item *middle_of(const struct member *member)
{
    return &member->items[(member->count - 1) / 2];
}

/* Lists the ranks of the items by the median of their keys, leaving out items whose key is infinite. */
static size_t list_members(struct search *search, struct item *items, size_t count)
{
    array_sort(items, count, sizeof *items, by_rank);
    size_t members = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        struct member member = {.items = &items[first]};
        for (; end < count && items[end].measure.rank == items[first].measure.rank; end++)
            member.count += isfinite(items[end].sort_key) ? 1 : 0;
        if (member.count == 0)
            continue;
        member.median = (middle_of(&member)->sort_key + member.items[member.count / 2].sort_key) / 2;
        search->members[members++] = member;
    }
    array_sort(search->members, members, sizeof *search->members, by_median);
    return members;
}

/* The items are of one size. Each rank is held against the middle of the others, so that it cannot move its own
 * yardstick. */
static bool measure_leads(struct search *search, struct item *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        items[i].sort_key = items[i].level;
    size_t ranks = list_members(search, items, count);
    for (size_t own = 0; own < ranks && ranks > 1; own++) {
        size_t low = (ranks - 2) / 2, high = (ranks - 1) / 2;
        const struct member *lower = &search->members[low + (low >= own)];
        const struct member *upper = &search->members[high + (high >= own)];
        for (size_t i = 0; i < search->members[own].count; i++) {
            struct item *item = &search->members[own].items[i];
            item->lead = item->level - (lower->median + upper->median) / 2;
            item->peer = middle_of(lower)->measure.subject;
        }
    }
    return true;
}

/* How far the dispatches lie from the median of their own rank. Sets `*total` to their number. */
static double deviation_within(struct search *search, size_t ranks, size_t *total)
{
    *total = 0;
    for (const struct member *member = search->members; member != search->members + ranks; member++)
        for (size_t i = 0; i < member->count; i++)
            search->numbers[(*total)++] = fabs(member->items[i].lead - member->median);
    return deviation_per_p80 * quantile(search->numbers, *total, 0.8);
}

/* The lead that a rank must have to lie outside of how the ranks differ anyway. Two ranks cannot show that. */
static double fence_between(struct search *search, size_t ranks)
{
    if (ranks < 3)
        return 0;
    double middle = search->members[(ranks - 1) / 2].median;
    for (size_t i = 0; i < ranks; i++)
        search->numbers[i] = fabs(search->members[i].median - middle);
    double deviation = deviation_per_median * quantile(search->numbers, ranks, 0.5);
    return middle + fmax(rank_deviations * deviation, log(least_rank_factor));
}

/* The items are those of one kernel, or with GPU_NONE of all. */
static bool judge_ranks(struct search *search, struct item *items, size_t count, uint32_t kernel)
{
    for (size_t i = 0; i < count; i++)
        items[i].sort_key = isnan(items[i].lead) ? INFINITY : items[i].lead;
    size_t ranks = list_members(search, items, count), total;
    if (ranks < 2)
        return true;
    double deviation = deviation_within(search, ranks, &total);
    double least_lead = fmax(log(least_rank_factor), fence_between(search, ranks));
    for (const struct member *member = search->members; member != search->members + ranks; member++) {
        if (member->count < GPU_LEAST_FOR_RANK)
            continue;
        search->outliers->judged_ranks += kernel == GPU_NONE;
        const struct item *typical = middle_of(member);
        double chance = sqrt(1 / (double)member->count + 1 / (double)(total - member->count));
        if (typical->lead < least_lead || typical->lead < rank_deviations * error_of_median * deviation * chance)
            continue;
        struct gpu_outlier slow = {kernel,        typical->measure.rank, typical->measure.subject,
                                   typical->peer, exp(typical->lead),    member->count};
        if (!ARRAY_PUSH(&search->outliers->ranks, slow))
            return false;
        for (struct item *item = member->items; item != member->items + member->count; item++)
            item->excused = typical->lead;
    }
    return true;
}

/* The items are of one size. What a slow rank adds to each of its dispatches is not held against one of them. */
static bool judge_dispatches(struct search *search, struct item *items, size_t count)
{
    if (count < GPU_LEAST_FOR_DISPATCH)
        return true;
    search->outliers->judged_dispatches += count;
    for (size_t i = 0; i < count; i++)
        items[i].sort_key = items[i].level - items[i].excused;
    array_sort(items, count, sizeof *items, by_key);
    const struct item *middle = &items[(count - 1) / 2];
    double lower = items[(count - 1) / 4].sort_key, upper = items[3 * (count - 1) / 4].sort_key;
    double fence = upper + dispatch_ranges * (upper - lower);
    for (const struct item *item = middle; item != items + count; item++) {
        double factor = exp(item->sort_key - middle->sort_key);
        if (item->sort_key <= fence || factor * (1 - item->measure.noise) < least_dispatch_factor)
            continue;
        struct gpu_outlier slow = {item->measure.kernel,
                                   item->measure.rank,
                                   item->measure.subject,
                                   middle->measure.subject,
                                   exp(item->level - middle->sort_key),
                                   count};
        if (!ARRAY_PUSH(&search->outliers->dispatches, slow))
            return false;
    }
    return true;
}

static bool for_each_size(struct search *search, struct item *items, size_t count,
                          bool (*step)(struct search *search, struct item *items, size_t count))
{
    array_sort(items, count, sizeof *items, by_size);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_size(&items[first], &items[end]) == 0)
            end++;
        if (!step(search, &items[first], end - first))
            return false;
    }
    return true;
}

static bool judge_ranks_by_kernel(struct search *search, struct item *items, size_t count)
{
    array_sort(items, count, sizeof *items, by_size);
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint32_t kernel = items[first].measure.kernel;
        while (end < count && items[end].measure.kernel == kernel)
            end++;
        if (!judge_ranks(search, &items[first], end - first, kernel))
            return false;
    }
    return true;
}

/* A kernel's own verdict on a rank comes after that of the whole run, and replaces what that excused. */
static bool run_search(struct search *search, struct item *items, size_t count)
{
    if (!for_each_size(search, items, count, measure_leads))
        return false;
    if (!judge_ranks(search, items, count, GPU_NONE))
        return false;
    if (!judge_ranks_by_kernel(search, items, count))
        return false;
    return for_each_size(search, items, count, judge_dispatches);
}

static int by_factor(const void *left, const void *right)
{
    const struct gpu_outlier *a = left, *b = right;
    int order = COMPARE(b->factor, a->factor);
    order = order ? order : COMPARE(a->kernel, b->kernel);
    return order ? order : COMPARE(a->subject, b->subject);
}

bool gpu_find_outliers(const gpu_measures *measures, struct gpu_outliers *outliers)
{
    size_t count = measures->count;
    *outliers = (struct gpu_outliers){0};
    struct search search = {outliers, calloc(count + 1, sizeof *search.members),
                            calloc(count + 1, sizeof *search.numbers)};
    struct item *items = calloc(count + 1, sizeof *items);
    bool ok = search.members && search.numbers && items;
    for (size_t i = 0; ok && i < count; i++)
        items[i] = (struct item){measures->items[i], log(measures->items[i].value), .lead = NAN};
    if (ok)
        ok = run_search(&search, items, count);
    ARRAY_SORT(&outliers->ranks, by_factor);
    ARRAY_SORT(&outliers->dispatches, by_factor);
    free(search.members);
    free(search.numbers);
    free(items);
    return ok;
}

void gpu_outliers_free(struct gpu_outliers *outliers)
{
    free(outliers->ranks.items);
    free(outliers->dispatches.items);
}

const struct gpu_outlier *gpu_first_outlier(const gpu_outlier_list *list, uint32_t kernel)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].kernel == kernel)
            return &list->items[i];
    return NULL;
}
