/* The query "iteration": what one SIMD did during a loop's typical iteration, also in the baseline. */
#include "gpu/analysis/excerpt.h"
#include "gpu/analysis/run.h"
#include "gpu/report/report.h"
#include "gpu/view/analyses/analysis.h"
#include "gpu/view/queries.h"

/* Writes the pass of one side. Times count from its begin. */
struct pass_writer {
    struct json_writer *json;
    struct page *texts;
    const struct analysis *analysis;
    const struct gpu_explanation *explanation;
    const struct gpu_loop *loop;
    bool *is_named; /* of each row: whether the reply refers to it */
};

/* The baseline has no tracks and no listing. */
static bool is_on_timeline(const struct pass_writer *writer)
{
    return writer->explanation == writer->analysis->explanation;
}

static void write_row(struct pass_writer *writer, const char *key, uint32_t row)
{
    if (row == GPU_NONE)
        return;
    writer->is_named[row] = true;
    jw_u64(writer->json, key, row);
}

static void write_time(const struct pass_writer *writer, const char *key, int64_t time)
{
    jw_i64(writer->json, key, time - writer->loop->typical.begin);
}

/* The name of the style in which its issue is drawn: its category, or where it does no work the cause. */
static const char *style_of(const struct gpu_row *row, const struct gpu_excerpt_step *step)
{
    enum gpu_cause cause = gpu_issue_causes[row->kind];
    if (cause > CAUSE_ISSUE_SCALAR)
        return gpu_causes[cause].label;
    return row->kind == KIND_MATRIX ? "MFMA" : tks_gpu_category_name(step->category);
}

static void write_step(struct pass_writer *writer, const struct gpu_excerpt_step *step)
{
    struct json_writer *json = writer->json;
    jw_object(json, NULL);
    write_row(writer, "row", step->row);
    write_time(writer, "start", step->tried);
    jw_u64(json, "stall", step->stall);
    jw_u64(json, "issue", step->issue);
    jw_string(json, "style", style_of(&writer->explanation->rows.items[step->row], step));
    if (step->stall > 0)
        jw_string(json, "cause", gpu_causes[step->cause].label);
    write_row(writer, "producer", step->producer);
    jw_end_object(json);
}

static void write_slot(struct pass_writer *writer, const struct gpu_excerpt_slot *slot)
{
    struct json_writer *json = writer->json;
    const struct gpu_wave *wave = &writer->explanation->waves.items[slot->wave];
    const struct model_track *lane =
        is_on_timeline(writer) ? analysis_lane_until(writer->analysis, wave, writer->loop->typical.end) : NULL;
    jw_object(json, NULL);
    jw_u64(json, "slot", wave->slot);
    if (lane)
        jw_u64(json, "track", lane->id);
    jw_array(json, "lives");
    for (size_t i = 0; i < slot->life_count; i++) {
        jw_object(json, NULL);
        write_time(writer, "from", slot->lives[i].begin);
        write_time(writer, "to", slot->lives[i].end);
        jw_end_object(json);
    }
    jw_end_array(json);
    jw_array(json, "steps");
    for (size_t i = 0; i < slot->step_count; i++)
        write_step(writer, &slot->steps[i]);
    jw_end_array(json);
    jw_end_object(json);
}

static void write_pipe(struct pass_writer *writer, const struct gpu_excerpt_pipe *stretch)
{
    struct json_writer *json = writer->json;
    jw_object(json, NULL);
    write_time(writer, "from", stretch->place.begin);
    write_time(writer, "to", stretch->place.end);
    write_time(writer, "issued", stretch->issued);
    jw_u64(json, "slot", writer->explanation->waves.items[stretch->place.wave].slot);
    write_row(writer, "row", stretch->row);
    if (stretch->is_idle)
        jw_string(json, "idleCause", gpu_causes[stretch->cause].label);
    jw_end_object(json);
}

static void write_instructions(const struct pass_writer *writer)
{
    struct json_writer *json = writer->json;
    const struct gpu_explanation *explanation = writer->explanation;
    jw_object(json, "instructions");
    for (uint32_t row = 0; row < explanation->rows.count; row++) {
        if (!writer->is_named[row])
            continue;
        int64_t label = is_on_timeline(writer) ? analysis_label(writer->analysis, explanation, row) : 0;
        jw_object(json, page_format(writer->texts, "%u", row));
        jw_string(json, "address", page_address(writer->texts, explanation, row));
        jw_string(json, "text", page_instruction(writer->texts, explanation, row));
        jw_string(json, "source", page_row_source(writer->texts, explanation, row));
        if (label)
            jw_i64(json, "label", label);
        jw_end_object(json);
    }
    jw_end_object(json);
}

static int64_t iterations_of_wave(const struct gpu_loop *loop, uint32_t wave)
{
    for (size_t i = 0; i < loop->waves.count; i++)
        if (loop->waves.items[i].place.wave == wave)
            return loop->waves.items[i].iterations;
    return 0;
}

/* Which iteration it is, and where it stands among all. */
static void write_choice(struct pass_writer *writer)
{
    struct json_writer *json = writer->json;
    const struct gpu_explanation *explanation = writer->explanation;
    const struct gpu_loop *loop = writer->loop;
    const struct gpu_wave *wave = &explanation->waves.items[loop->typical.wave];
    const struct lane_tracks *tracks = is_on_timeline(writer) ? analysis_lane(writer->analysis, wave) : NULL;
    write_row(writer, "header", loop->header);
    jw_string(json, "simd", page_simd(writer->texts, explanation, wave));
    jw_u64(json, "slot", wave->slot);
    jw_i64(json, "number", loop->typical_number);
    jw_i64(json, "waveIterations", iterations_of_wave(loop, loop->typical.wave));
    jw_i64(json, "iterations", loop->iterations);
    jw_i64(json, "p10", loop->spread.p10);
    jw_i64(json, "p90", loop->spread.p90);
    jw_i64(json, "begin", loop->typical.begin + (tracks ? tracks->lane->shift : 0));
    jw_i64(json, "cycles", place_cycles(loop->typical));
    jw_bool(json, "isSynthetic", explanation->summary.dispatch->synthetic);
}

static void write_excerpt(struct pass_writer *writer, const struct gpu_excerpt *excerpt)
{
    struct json_writer *json = writer->json;
    jw_i64(json, "grain", excerpt->grain);
    jw_i64(json, "executed", excerpt->instructions);
    jw_i64(json, "matrixBusy", excerpt->matrix_busy);
    jw_bool(json, "isMatrixGuessed", excerpt->has_guessed_matrix);
    jw_array(json, "slots");
    for (size_t i = 0; i < excerpt->slot_count; i++)
        write_slot(writer, &excerpt->slots[i]);
    jw_end_array(json);
    jw_array(json, "pipe");
    for (size_t i = 0; i < excerpt->pipe_count; i++)
        write_pipe(writer, &excerpt->pipe[i]);
    jw_end_array(json);
}

/* NULL if there is a pass. */
static const char *why_no_pass(const struct gpu_explanation *explanation, uint32_t index)
{
    if (explanation->why_empty)
        return "No wave was traced, so there is no iteration to draw.";
    if (explanation->loops.count == 0 && gpu_lacks_code(explanation))
        return "Loops cannot be found without the kernel's instructions, so there is no iteration to draw.";
    if (explanation->loops.count == 0)
        return "No wave ran a loop, so there is no iteration to draw.";
    if (index == GPU_NONE)
        return "There is no main loop. Choose a loop to see its typical iteration.";
    if (place_cycles(explanation->loops.items[index].typical) == 0)
        return "No iteration of this loop can be drawn: their median is 0 cycles.";
    if (!explanation->loops.items[index].excerpt)
        return "This loop's iteration was not kept, since those of the other loops have a million instructions.";
    return NULL;
}

static void write_why_not(struct json_writer *json, const char *key, const char *why_not)
{
    jw_object(json, key);
    jw_string(json, "whyNot", why_not);
    jw_end_object(json);
}

static bool write_pass(struct request *request, const char *key, const struct gpu_explanation *explanation,
                       uint32_t index)
{
    struct json_writer *json = &request->json;
    const char *why_not = why_no_pass(explanation, index);
    if (why_not) {
        write_why_not(json, key, why_not);
        return true;
    }
    struct page texts = {0};
    struct pass_writer writer = {json, &texts, request->analysis, explanation,
                                 .loop = &explanation->loops.items[index]};
    writer.is_named = calloc(explanation->rows.count, sizeof *writer.is_named);
    if (!writer.is_named)
        return fail_memory(request->error);
    jw_object(json, key);
    write_choice(&writer);
    write_excerpt(&writer, writer.loop->excerpt);
    write_instructions(&writer);
    jw_end_object(json);
    bool out_of_memory = texts.failed;
    page_free(&texts);
    free(writer.is_named);
    if (out_of_memory)
        return fail_memory(request->error);
    return true;
}

/* The baseline's loop that goes with this one. Where the newer side has no main loop, the baseline's main loop. */
static uint32_t loop_before(const struct gpu_diff *diff, uint32_t after)
{
    if (after == GPU_NONE)
        return diff->sides[BEFORE]->main_loop;
    for (size_t i = 0; i < diff->loops.count; i++)
        if (diff->loops.items[i].loops[AFTER] == after)
            return diff->loops.items[i].loops[BEFORE];
    return GPU_NONE;
}

static bool write_baseline(struct request *request, const struct gpu_diff *diff, uint32_t after)
{
    const struct gpu_explanation *baseline = diff->sides[BEFORE];
    uint32_t before = loop_before(diff, after);
    if (diff->per_iteration && after == diff->sides[AFTER]->main_loop)
        jw_double(&request->json, "work", diff->work);
    if (before != GPU_NONE || baseline->loops.count == 0)
        return write_pass(request, "before", baseline, before);
    write_why_not(&request->json, "before",
                  after == GPU_NONE ? "There is no main loop." : "No loop of the baseline goes with this one.");
    return true;
}

bool query_iteration(struct request *request)
{
    const struct analysis *analysis = request->analysis;
    if (!analysis || !analysis->explanation)
        return true;
    const struct gpu_explanation *explanation = analysis->explanation;
    size_t chosen = request_index(request, "loop", SIZE_MAX);
    if (chosen != SIZE_MAX && chosen >= explanation->loops.count)
        return refuse_request(request);
    uint32_t loop = chosen == SIZE_MAX ? explanation->main_loop : (uint32_t)chosen;
    if (!request_flag(request, "compares"))
        return write_pass(request, "after", explanation, loop);
    const struct gpu_diff *diff = analysis_diff_against(analysis, analysis->baseline_count);
    if (!diff)
        return true;
    return write_pass(request, "after", explanation, loop) && write_baseline(request, diff, loop);
}
