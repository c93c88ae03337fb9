/* The viewer's tables of CPU Trace: its hottest addresses, and the checks of its guessed layouts. */
#include "apple/view/load_steps.h"
#include "base/put.h"
#include "model/row_details.h"
#include "text/layout.h"

static const struct model_column hot_columns[] = {
    {"Place (guessed image)", false}, {"Address", false}, {"Cycles", true}, {"Instructions", true}, {"Ranges", true}};

static double hot_cell(void *context, size_t index, size_t column, struct out *text)
{
    const struct loader *loader = context;
    const struct cpu_hot_spot *spot = loader->walk->profile.hot[index];
    const uint64_t numbers[] = {spot->cycles, spot->instructions, spot->ranges};
    if (column == 0)
        return cell_text(text, cpu_profile_place(&loader->walk->profile, loader->pass, spot->address).text);
    if (column == 1)
        return cell_text(text, hex_text(spot->address).text);
    return cell_count(text, numbers[column - 2]);
}

/* NULL if the drawing stopped before the address ran. */
static const struct longest_range *longest_range_of(const struct loader *loader, size_t index)
{
    return id_map_get(&loader->longest_ranges, loader->walk->profile.hot[index]->address);
}

static bool hot_place(void *context, size_t index, struct model_place *place)
{
    const struct longest_range *longest = longest_range_of(context, index);
    if (longest)
        *place = longest->place;
    return longest != NULL;
}

static void describe_hot_spot(void *context, size_t index, struct model_row_details *details)
{
    const struct longest_range *longest = longest_range_of(context, index);
    if (!longest) {
        details->lead = "It ran only after the last call that is drawn";
        return;
    }
    const struct model_track *track = longest->place.track;
    model_detail(&details->more, "Longest range", "%s %s", grouped_count(longest->cycles).text,
                 longest->cycles == 1 ? "cycle" : "cycles");
    /* A call may be too deep to draw, or end after the last that is drawn. */
    size_t level = longest->open_calls - 1;
    details->has_slice = track && longest->open_calls > 0 && longest->call < model_series(track, level)->count;
    if (details->has_slice)
        details->slice = (struct model_slice){.track = track->id, .level = level, .index = longest->call};
    details->lead = details->has_slice ? "The guessed call that holds its longest range" : "Its longest range";
}

static const struct model_column check_columns[] = {
    {"File", false}, {"Check", false}, {"Result", false}, {"Details", false}};

/* A set's checks, then the raw values of the two fields that are not understood. */
enum { ROWS_OF_A_SET = CPU_CHECK_COUNT + 2 };

static double check_cell(void *context, size_t index, size_t column, struct out *text)
{
    const struct loader *loader = context;
    const struct cpu_set *set = &loader->walk->cpu_trace.sets.items[index / ROWS_OF_A_SET];
    size_t kind = index % ROWS_OF_A_SET;
    if (kind < CPU_CHECK_COUNT) {
        const char *const texts[] = {set->ranges->key, cpu_check_name((enum cpu_check_kind)kind),
                                     cpu_check_result(&set->checks[kind]), set->checks[kind].detail};
        return cell_text(text, texts[column]);
    }
    bool is_ending = kind == CPU_CHECK_COUNT;
    if (column == 3)
        cpu_write_histogram(text, is_ending ? set->endings : set->high_bits,
                            is_ending ? CPU_ENDINGS : CPU_HIGH_BIT_VALUES);
    const char *const texts[] = {set->ranges->key, is_ending ? "endings" : "bits 26-31", "raw value:count", ""};
    return cell_text(text, texts[column]);
}

static bool check_place(void *context, size_t index, struct model_place *place)
{
    const struct loader *loader = context;
    *place = loader->set_places[index / ROWS_OF_A_SET];
    return place->track != NULL;
}

static void describe_check(void *context, size_t index, struct model_row_details *details)
{
    (void)context;
    (void)index;
    details->lead = details->has_place ? "The track of its file" : "Its file is not drawn";
}

void loader_add_cpu_trace_tables(struct loader *loader)
{
    size_t checks = loader->walk->cpu_trace.sets.count * ROWS_OF_A_SET;
    model_add_table(loader->model,
                    (struct model_table){"CPU Trace checks", check_columns, COUNT_OF(check_columns), checks, loader,
                                         check_cell, check_place, .describe = describe_check});
    size_t spots = loader->walk->profile.hot_count;
    if (spots > 0)
        model_add_table(loader->model,
                        (struct model_table){"Hottest addresses", hot_columns, COUNT_OF(hot_columns), spots, loader,
                                             hot_cell, hot_place, .describe = describe_hot_spot});
}
