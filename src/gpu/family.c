/* AMD GPU thread traces as a family. */
#include "family/viewer.h"
#include "gpu/capture/scan.h"
#include "gpu/export/export.h"
#include "gpu/read/trace.h"
#include "gpu/report/reports.h"
#include "gpu/view/load/load.h"
#include "gpu/view/queries.h"
#include "gpu/view/tools/tools.h"

static void *open_reader(const char *path, const tks_options *options, tks_error *error)
{
    return att_reader_open(path, options, error);
}

static void close_reader(void *state)
{
    att_reader_close(state);
}

static void list_files(const void *state, void (*visit)(void *user, const char *path), void *user)
{
    const struct att_reader *reader = state;
    const struct att_inventory *inventory = &reader->inventory;
    const att_files *const lists[] = {&inventory->streams, &inventory->stats, &inventory->objects, &inventory->results};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t k = 0; k < lists[i]->count; k++)
            visit(user, input_holding_file(&lists[i]->items[k].input));
    for (size_t i = 0; i < inventory->captures.count; i++) {
        const struct att_capture *capture = &inventory->captures.items[i];
        for (size_t k = 0; k < capture->file_count; k++)
            visit(user, input_holding_file(&capture->files[k].input));
        for (size_t k = 0; k < COUNT_OF(capture->own_listings); k++)
            visit(user, input_holding_file(&capture->own_listings[k]));
    }
    for (size_t i = 0; i < inventory->containers.count; i++)
        visit(user, input_holding_file(&inventory->containers.items[i]->stored));
    for (size_t i = 0; i < reader->library.listings.count; i++)
        visit(user, input_holding_file(&reader->library.listings.items[i].input));
}

static bool load(void *state, size_t view, struct model *model, tks_error *error)
{
    return gpu_load_dispatch(state, view, model, error);
}

/* The largest dispatch is the likeliest to be the one that was meant. */
static size_t count_views(void *state, size_t *first)
{
    const struct att_inventory *inventory = &((struct att_reader *)state)->inventory;
    *first = 0;
    for (size_t i = 0; i < inventory->captures.count; i++)
        *first = inventory->captures.items[i].info.bytes > inventory->captures.items[*first].info.bytes ? i : *first;
    return inventory->captures.count;
}

static bool name_view(void *state, size_t view, bool reads, struct out *name)
{
    return gpu_name_dispatch(state, view, reads, name);
}

static const struct query queries[] = {
    {"code", query_code, true},
    {"totals", query_totals, true},
    {"laneCounts", query_lane_counts, true},
    {"occurrences", query_occurrences, true},
    {"liveCounts", query_live_counts, true},
    {"liveSet", query_live_set, true},
    {"registerUses", query_register_uses, true},
    {"instruction", query_instruction, true},
    {"occurrenceRow", query_occurrence_row, true},
    {"nextOccurrence", query_next_occurrence, true},
    {"source", query_source, true},
    {"iteration", query_iteration, false},
    {"alignedOutline", query_aligned_outline, false},
    {"alignedLines", query_aligned_lines, false},
    {"alignedLineOf", query_aligned_line_of, false},
    {0},
};

static const struct family_viewer viewer = {
    .load = load,
    .count_views = count_views,
    .name_view = name_view,
    .survey = &gpu_kernel_survey,
    .analyses = &gpu_analyses,
    .queries = queries,
    .add_to_slice = gpu_add_waits,
    .add_to_context = gpu_add_hot_instructions,
};

static const struct export_format *const formats[] = {&rcv_format, NULL};

const struct trace_family gpu_family = {
    .kind = TKS_TRACE_GPU,
    .name = "gpu",
    .title = "AMD GPU thread traces",
    .inputs_help = "  PATH is a rocprofv3 --att folder (every capture below it), one .att file (its whole\n"
                   "  dispatch), a ui_output folder or a stats CSV. It may also be an .rgp capture of Mesa's\n"
                   "  RADV driver, tinygrad's profile.pkl, or a folder of those.\n",
    .tables_help = "  TABLE is one of:\n"
                   "    records      each executed instruction of the traced waves\n"
                   "    waves        each traced wave, with its cycles in each state\n"
                   "    occupancy    each start and end of a wave, on every CU\n"
                   "    perf         performance counter samples\n"
                   "    realtime     readings of the reference clock\n"
                   "    other_simd   memory instructions of the neighbouring SIMD (RDNA3 on)\n"
                   "    shaderdata   values written by s_ttracedata\n"
                   "    waits        each memory operation that an executed wait was for\n",
    .expected = "what `rocprofv3 --att` writes (.att files, a ui_output folder or a stats CSV), an .rgp capture or "
                "tinygrad's profile.pkl",
    .recognises = att_recognises,
    .holds_renamed = att_holds_renamed,
    .open = open_reader,
    .close = close_reader,
    .list_files = list_files,
    .dump = gpu_dump,
    .walk_timeline = gpu_walk_timeline,
    .walk_tables = gpu_walk_tables,
    .walk_stacks = gpu_walk_stacks,
    .walk_files = gpu_walk_files,
    .formats = formats,
    .reports = &gpu_reports,
    .viewer = &viewer,
    .tools = &gpu_tools,
};
