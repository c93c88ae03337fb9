/* What only some captures have, for people: samples of performance counters, and markers. */
#include "gpu/report/tables.h"

#include <inttypes.h>

void page_add_counters(const struct tables *tables)
{
    struct page *page = tables->page;
    const struct gpu_explanation *explanation = tables->explanation;
    size_t sampled = 0, named = 0;
    page_add(page, PAGE_HEADING, "Counters of the traced CUs");
    for (size_t i = 0; i < GPU_MAX_COUNTERS; i++) {
        const struct gpu_counter *counter = &explanation->counters[i];
        if (!counter->was_sampled)
            continue;
        if (sampled++ == 0)
            page_table(page, "rrl", "Total\tPer cycle\tCounter");
        named += counter->name != NULL;
        const char *name = counter->name ? counter->name : page_format(page, "counter %zu", i);
        page_add(page, PAGE_ROW, "%s\t%.3f\t%.80s", page_number(page, counter->total),
                 ratio(counter->total, explanation->cu_cycles), name)
            ->bar = (double)counter->total;
    }
    if (sampled == 0)
        page_add(page, PAGE_TEXT, "The capture has no samples. On gfx9, rocprofv3 takes them with --att-perfcounters.");
    else if (named == 0)
        page_add(page, PAGE_TEXT,
                 "The counters are in the order in which they were asked for. Their names are in the dispatch's "
                 "ui_output folder, and no finding can use them without it.");
}

static double region_cycles(const void *regions, size_t index)
{
    return (double)((const struct gpu_region *)regions)[index].cycles + 1;
}

static void add_region(struct page *page, const struct gpu_explanation *explanation, const struct gpu_region *region)
{
    size_t largest = 0;
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        if (region->causes[cause] > region->causes[largest])
            largest = cause;
    const char *value = region->is_rest ? "all others" : page_format(page, "%" PRIu64, region->value);
    struct page_block *row =
        page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s\t%.1f\t%s %s", value, page_number(page, region->cycles),
                 page_percent(page, ratio(region->cycles, explanation->total.cycles)),
                 page_number(page, region->entries), ratio(region->cycles, region->entries),
                 page_percent(page, ratio(region->causes[largest], region->cycles)), gpu_causes[largest].label);
    link_row(row, explanation, GPU_NONE, region->longest, (double)region->cycles, 0);
}

void page_add_markers(const struct tables *tables)
{
    struct page *page = tables->page;
    const struct gpu_explanation *explanation = tables->explanation;
    size_t count;
    const uint32_t *order =
        page_rank(page, explanation->regions.count, region_cycles, explanation->regions.items, &count);
    page_add(page, PAGE_HEADING, "Cycles by marker");
    if (count == 0) {
        page_add(page, PAGE_TEXT, "No traced wave wrote a marker. A kernel does that with s_ttracedata.");
        return;
    }
    page_table(page, "rrrrrl", "Marker\tCycles\tShare\tTimes\tEach\tLargest cause");
    for (size_t i = 0; i < MIN(count, tables->top); i++)
        add_region(page, explanation, &explanation->regions.items[order[i]]);
    page_rest(page, tables->top, count);
    page_add(page, PAGE_TEXT, "A marker's region lasts until its wave writes the next marker, or ends.");
}
