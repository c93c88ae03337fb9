/* Where the value in one operand of one row was written, read and overwritten. */
#include "family/reply.h"
#include "gpu/view/queries.h"
#include "gpu/view/registers/replies.h"
#include "gpu/view/registers/value_walk.h"
#include "model/search.h"

struct question {
    size_t label;
    const struct viewed_function *function;
    uint32_t instruction;
    const struct amdgpu_operand *operand;
    struct execution origin; /* without a lane, the graph answers */
};

static bool find_in_lane(const struct model_track *lane, size_t first, size_t end, const struct label_set *row,
                         bool backwards, size_t *found)
{
    const struct model_level *level = model_level(lane, LANE_INSTRUCTIONS);
    return sums_find(&level->sums, &level->series, first, end, row, backwards, found);
}

/* The row's execution that is nearest to the selected slice, in that slice's wave. */
static bool find_near_selection(const struct request *request, const struct label_set *row, struct execution *found)
{
    size_t track = request_index(request, "nearTrack", SIZE_MAX);
    const struct model_track *lane = track < request->model->tracks.count ? request->model->tracks.items[track] : NULL;
    if (!lane || lane->spec.kind != MODEL_LANE)
        return false;
    size_t level = request_index(request, "nearLevel", LANE_INSTRUCTIONS);
    size_t index = request_index(request, "nearIndex", SIZE_MAX);
    if (level == LANE_STATES || index >= model_series(lane, level)->count)
        return false;
    size_t wave = index, first, end, before, after;
    if (level == LANE_INSTRUCTIONS && !model_wave_of(lane, index, &wave))
        return false;
    model_wave_range(lane, wave, &first, &end);
    size_t middle = level == LANE_INSTRUCTIONS ? index : first;
    bool has_before = find_in_lane(lane, first, middle, row, true, &before);
    bool has_after = find_in_lane(lane, middle, end, row, false, &after);
    if (!has_before && !has_after)
        return false;
    bool takes_after = has_after && (!has_before || after - middle <= middle - before);
    *found = (struct execution){lane, wave, takes_after ? after : before};
    return true;
}

/* The row's first execution in a scope, as "totals" takes one. */
static bool find_in_scope(const struct request *request, const struct label_set *row, struct execution *found)
{
    const struct model_track *lane = request_track(request);
    size_t wave = request_index(request, "wave", SIZE_MAX);
    if (lane && lane->spec.kind == MODEL_LANE && wave < model_series(lane, LANE_WAVES)->count) {
        size_t first, end;
        model_wave_range(lane, wave, &first, &end);
        *found = (struct execution){lane, wave, 0};
        return find_in_lane(lane, first, end, row, false, &found->index);
    }
    struct model_slice before = {(int64_t)request_number(request, "from", -1e18) - 1, SIZE_MAX, 0, 0}, slice;
    struct model_filter filter = {row, lane, LANE_INSTRUCTIONS};
    if (!model_slice_next(request->model, &filter, before, false, &slice))
        return false;
    *found = (struct execution){request->model->tracks.items[slice.track], 0, slice.index};
    bool is_instruction = found->lane->spec.kind == MODEL_LANE && slice.level == LANE_INSTRUCTIONS;
    if (!is_instruction || slice.start >= (int64_t)request_number(request, "to", 1e18))
        return false;
    return model_wave_of(found->lane, slice.index, &found->wave);
}

/* False when memory runs out. */
static bool find_origin(const struct request *request, struct question *question)
{
    struct label_set row;
    bool ok = label_set_begin(&row, request->model->labels.count) && label_set_add(&row, question->label);
    struct execution found;
    if (ok && (find_near_selection(request, &row, &found) || find_in_scope(request, &row, &found)))
        question->origin = found;
    label_set_free(&row);
    return ok;
}

static void write_place(struct json_writer *json, const char *key, const struct model_track *lane, size_t index)
{
    struct model_item item = series_item(model_series(lane, LANE_INSTRUCTIONS), index);
    jw_object(json, key);
    write_slice_place(json, lane, LANE_INSTRUCTIONS, index, &item);
    jw_end_object(json);
}

static bool write_link(struct request *request, const struct question *question, const struct value_walk *walk,
                       size_t number)
{
    struct json_writer *json = &request->json;
    const struct amdgpu_value_link *link = &walk->search.links[number];
    const struct link_runs *runs = &walk->runs[number];
    jw_object(json, NULL);
    jw_u64(json, "label", link->row);
    jw_bool(json, "writes", link->writes);
    jw_bool(json, "partial", link->is_partial);
    jw_bool(json, "certain", link->is_certain);
    jw_u64(json, "operands", link->operands);
    bool ok = reply_parts(request, "registers", walk->search.first, link->parts);
    if (runs->count > 0) {
        jw_u64(json, "count", runs->count);
        jw_u64(json, "firstIndex", runs->first);
        jw_u64(json, "endIndex", runs->end);
        write_place(json, "place", question->origin.lane, link->record);
    }
    jw_end_object(json);
    return ok;
}

static bool write_walk(struct request *request, const struct question *question, const struct value_walk *walk)
{
    static const char *const end_names[AMDGPU_END_COUNT] = {"wave", "trace", "code", "limit"};
    const struct amdgpu_value_search *search = &walk->search;
    struct json_writer *json = &request->json;
    bool ok = true;
    jw_object(json, search->backwards ? "before" : "after");
    jw_array(json, "links");
    for (size_t i = 0; i < search->link_count; i++)
        ok &= write_link(request, question, walk, i);
    jw_end_array(json);
    jw_object(json, "ends");
    for (size_t why = 0; why < AMDGPU_END_COUNT; why++)
        if (search->ends[why])
            ok &= reply_parts(request, end_names[why], search->first, search->ends[why]);
    jw_end_object(json);
    jw_bool(json, "omitsReads", search->omits_reads);
    reply_doubts(json, search->doubts);
    jw_end_object(json);
    return ok;
}

/* Within a stretch of indexed or banked code, the operand itself may stand for other registers. */
static unsigned doubts_at_origin(const struct question *question)
{
    const struct amdgpu_liveness *liveness = &question->function->liveness;
    unsigned doubts = liveness->graph->effects[question->instruction]->doubts & ~(unsigned)AMDGPU_DOUBT_CALL;
    if (amdgpu_is_vector(question->operand))
        doubts |= liveness->rows[question->instruction].doubts & AMDGPU_DOUBT_VECTOR_BANKS;
    return doubts;
}

static bool search_from(const struct question *question, bool backwards, struct value_walk *walk)
{
    const struct amdgpu_operand *operand = question->operand;
    const struct viewed_function *function = question->function;
    struct amdgpu_value_search *search = &walk->search;
    search->first = operand->first;
    search->backwards = backwards;
    search->doubts = doubts_at_origin(question);
    if (backwards && !operand->ignores_exec) {
        search->same_lanes_first =
            function->first_label + amdgpu_same_exec_since(&function->graph, question->instruction);
        search->same_lanes_end = question->label;
    }
    bool follows_result = !backwards && operand->written;
    struct amdgpu_value_path path = {.open =
                                         follows_result ? amdgpu_parts_written(operand) : amdgpu_parts_read(operand)};
    path.unsure = search->doubts || !question->origin.lane ? path.open : 0;
    if (!backwards && !follows_result) {
        struct amdgpu_value_step own = {&function->liveness, question->instruction, question->label,
                                        question->origin.index, false};
        amdgpu_value_pass_writes(search, &path, own);
    }
    if (question->origin.lane)
        return value_walk_wave(walk, path, question->origin);
    return amdgpu_value_follow_graph(search, path, &function->liveness, question->instruction, function->first_label);
}

static bool answer_side(struct request *request, const struct question *question, bool backwards)
{
    struct value_walk *walk = calloc(1, sizeof *walk);
    bool ok = walk && search_from(question, backwards, walk);
    ok = ok ? write_walk(request, question, walk) : fail_memory(request->error);
    free(walk);
    return ok;
}

bool query_register_uses(struct request *request)
{
    const struct code_view *view = code_view_of(request->model);
    if (!view)
        return true;
    struct question question = {.label = request_index(request, "label", SIZE_MAX)};
    question.function = viewed_function_of(view, question.label);
    if (!question.function)
        return refuse_request(request);
    question.instruction = (uint32_t)(question.label - question.function->first_label);
    const struct amdgpu_effects *effects = question.function->graph.effects[question.instruction];
    size_t operand = request_index(request, "operand", SIZE_MAX);
    if (operand >= effects->count || effects->operands[operand].count == 0)
        return refuse_request(request);
    question.operand = &effects->operands[operand];
    if (!find_origin(request, &question))
        return fail_memory(request->error);

    struct json_writer *json = &request->json;
    amdgpu_parts parts = amdgpu_parts_read(question.operand) | amdgpu_parts_written(question.operand);
    if (!reply_parts(request, "registers", question.operand->first, parts))
        return false;
    if (question.origin.lane) {
        write_place(json, "origin", question.origin.lane, question.origin.index);
        jw_u64(json, "wave", question.origin.wave);
        jw_bool(json, "mayHaveGaps", view->may_have_gaps);
    }
    if (question.operand->read && !answer_side(request, &question, true))
        return false;
    return answer_side(request, &question, false);
}
