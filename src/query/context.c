/* What the user is looking at, as text for a chat. */
#include "os/folder.h"
#include "query/session.h"
#include "text/layout.h"

#include <inttypes.h>

#ifdef TICKSCOPE_GPU
#include "gpu/view/range.h"

enum { TOP_INSTRUCTIONS = 15 };

static void add_instruction(struct grid *grid, const struct model_label *label, const tks_gpu_totals *totals)
{
    const tks_source_frame *source = label->instruction ? label->instruction->source : NULL;
    grid_cell(grid, "%" PRId64, totals->latency);
    grid_cell(grid, "%" PRId64, totals->stall);
    grid_cell(grid, "%" PRIu64, totals->hits);
    grid_cell(grid, label->instruction ? "0x%" PRIx64 : "?", label->instruction ? label->instruction->address : 0);
    grid_cell(grid, "%s", label->text);
    grid_cell(grid, source ? "%s:%" PRId64 : "%s", source ? path_name(source->file) : "", source ? source->line : 0);
}

static void write_hot_instructions(struct out *out, const struct model *model, int64_t from, int64_t to)
{
    tks_gpu_totals *totals = calloc(model->labels.count, sizeof *totals);
    struct grid grid = {.sides = "rrrlll"};
    if (!totals) {
        out->failed = true;
        return;
    }
    range_totals(model, (struct range){from, to, NULL, SIZE_MAX}, totals);
    out_text(out, "The costliest instructions that start in the range, in cycles over all traced waves:\n");
    grid_headings(&grid, "Latency|Stall|Hits|Address|Instruction|Source");
    for (size_t rank = 0; rank < TOP_INSTRUCTIONS; rank++) {
        size_t best = 0;
        for (size_t label = 1; label < model->labels.count; label++)
            best = totals[label].latency > totals[best].latency ? label : best;
        if (totals[best].latency <= 0)
            break;
        add_instruction(&grid, &model->labels.items[best], &totals[best]);
        totals[best].latency = 0;
    }
    out_grid(out, &grid, 2);
    free(totals);
}
#endif

static void write_selection(struct out *out, const struct request *request, const struct model_track *track)
{
    size_t level = request_index(request, "level", 0), index = request_index(request, "index", SIZE_MAX);
    if (index >= model_series(track, level)->count)
        return;
    struct model_item item = series_item(model_series(track, level), index);
    struct model_details details = describe_slice(request->model, track, level, &item);
    out_format(out, "Selected on \"%s\": %s\n  start: %" PRId64 "\n  length: %" PRId64 "\n", track->spec.name,
               details.title, item.start + track->shift, item.duration);
    for (size_t i = 0; i < details.facts.count; i++)
        out_format(out, "  %s: %s\n", details.facts.items[i].name, details.facts.items[i].value);
    out->failed |= details.arena.failed;
    free(details.facts.items);
    arena_free(&details.arena);
}

bool query_context(struct request *request)
{
    const struct model *model = request->model;
    const struct model_track *track = request_track(request);
    int64_t from = (int64_t)request_number(request, "from", 0), to = (int64_t)request_number(request, "to", 0);
    struct out *out = &request->binary;
    out_text(out, "Trace: ");
    out_printable(out, request->session->path);
    out_format(out, "\n%s\n", model->title ? model->title : "");
    for (size_t i = 0; i < model->notes.count; i++)
        if (model->notes.items[i].kind == MODEL_NOTE)
            out_format(out, "Note: %s\n", model->notes.items[i].text);
    out_format(out, "Range: %" PRId64 " to %" PRId64 " %s\n", from, to,
               model->setup.unit == MODEL_CYCLES ? "cycles" : "ns");
    if (track)
        write_selection(out, request, track);
#ifdef TICKSCOPE_GPU
    if (model->setup.has_code)
        write_hot_instructions(out, model, from, to);
#endif
    jw_string(&request->json, "path", request->session->path);
    jw_u64(&request->json, "view", request->session->view);
    return true;
}
