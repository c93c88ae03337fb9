/* The code listing, and what each of its instructions cost. */
#include "base/text.h"
#include "gpu/code/chip.h"
#include "gpu/code/classify.h"
#include "gpu/code/operands.h"
#include "gpu/code/register_names.h"
#include "gpu/view/queries.h"
#include "gpu/view/range_totals.h"

#include <limits.h>
#include <stdio.h>

enum { MAX_COUNTED_LANES = 64 };

/* Source frames, numbered from 1 as they are first met. Callers come first. */
struct frames {
    struct map numbers;
    ARRAY(const tks_source_frame *) list;
    bool failed;
};

static size_t number_frame(struct frames *frames, const tks_source_frame *frame)
{
    if (!frame)
        return 0;
    const size_t *known = map_get(&frames->numbers, &frame, sizeof frame);
    if (known)
        return *known;
    number_frame(frames, frame->caller);
    struct map_entry *entry = ARRAY_PUSH(&frames->list, frame) ? map_put(&frames->numbers, &frame, sizeof frame) : NULL;
    if (entry)
        entry->value = arena_copy(&frames->numbers.keys, &frames->list.count, sizeof(size_t));
    frames->failed |= !entry || !entry->value;
    return frames->list.count;
}

/* As JavaScript counts: in UTF-16 units. */
static size_t string_length(const char *text, size_t bytes)
{
    size_t length = 0;
    for (size_t at = 0, size; at < bytes; at += MAX(size, 1)) {
        size = text_printable_length(text + at, bytes - at);
        length += size == 4 ? 2 : 1;
    }
    return length;
}

static void write_registers(struct json_writer *json, const char *text)
{
    struct amdgpu_writes writes = amdgpu_writes(text);
    size_t end = 0;
    jw_array(json, NULL);
    for (struct amdgpu_register_name name = {0}; amdgpu_next_register(text, &name); end = name.start + name.length) {
        unsigned bit = name.operand < CHAR_BIT ? 1u << name.operand : 0;
        jw_u64(json, NULL, string_length(text + end, name.start - end));
        jw_u64(json, NULL, name.length);
        jw_u64(json, NULL, name.first);
        jw_u64(json, NULL, name.last);
        jw_u64(json, NULL, !(writes.written & bit) ? 0 : writes.also_read & bit ? 2 : 1);
    }
    jw_end_array(json);
}

/* Addresses are text, since they can pass 2^53. A branch's target is an index in its function, or -1. */
static void write_row(struct json_writer *json, const struct model_label *labels, size_t index, struct frames *frames)
{
    const tks_gpu_instruction *instruction = labels[index].instruction;
    size_t count = instruction->function->instruction_count, target = count;
    uint64_t address = 0;
    if (amdgpu_classify(instruction->text).class == AMDGPU_BRANCH &&
        amdgpu_branch_target(instruction->text, instruction->address, &address))
        PARTITION_POINT(target, count, i, labels[i].instruction->address < address);
    char hex[24];
    snprintf(hex, sizeof hex, "%llx", (unsigned long long)instruction->address);
    jw_array(json, NULL);
    jw_string(json, NULL, hex);
    jw_string(json, NULL, instruction->text);
    jw_u64(json, NULL, number_frame(frames, instruction->source));
    jw_i64(json, NULL, target < count && labels[target].instruction->address == address ? (int64_t)target : -1);
    write_registers(json, instruction->text);
    jw_end_array(json);
}

/* On RDNA, s_endpgm has a record only if the wave outlasts its other instructions, and a listing with totals does not
 * say which chip it is from. One that AMD's decoder wrote may have no record for s_barrier_wait. */
static bool may_leave_no_record(const struct model *model, const char *text)
{
    struct amdgpu_facts facts = amdgpu_classify(text);
    if (facts.flags & AMDGPU_ENDS_WAVE)
        return model->setup.isa > AMDGPU_GFX9 || model->totals.count > 0;
    return facts.class == AMDGPU_SILENT || facts.class == AMDGPU_BARRIER_WAIT;
}

static void write_silent_labels(struct json_writer *json, const struct model *model)
{
    jw_array(json, "silent");
    for (size_t label = 0; label < model->labels.count; label++) {
        const tks_gpu_instruction *instruction = model->labels.items[label].instruction;
        if (instruction && may_leave_no_record(model, instruction->text))
            jw_u64(json, NULL, label);
    }
    jw_end_array(json);
}

bool query_code(struct request *request)
{
    const struct model *model = request->model;
    struct json_writer *json = &request->json;
    struct frames frames = {0};
    jw_strings(json, "files", model->code_files.items, model->code_files.count);
    write_silent_labels(json, model);
    jw_array(json, "functions");
    for (size_t label = 0; label < model->labels.count; label++) {
        const tks_gpu_instruction *first = model->labels.items[label].instruction;
        if (!first || first->address != first->function->address)
            continue;
        jw_object(json, NULL);
        jw_string(json, "name", first->function->name);
        jw_u64(json, "codeObject", first->function->code_object);
        jw_u64(json, "firstLabel", label);
        jw_array(json, "rows");
        for (size_t i = 0; i < first->function->instruction_count; i++)
            write_row(json, model->labels.items + label, i, &frames);
        jw_end_array(json);
        jw_end_object(json);
    }
    jw_end_array(json);
    jw_array(json, "frames");
    for (size_t i = 0; i < frames.list.count && !frames.failed; i++) {
        const tks_source_frame *frame = frames.list.items[i];
        jw_array(json, NULL);
        jw_string(json, NULL, frame->file);
        jw_i64(json, NULL, frame->line);
        jw_string(json, NULL, frame->function);
        jw_u64(json, NULL, number_frame(&frames, frame->caller));
        jw_end_array(json);
    }
    jw_end_array(json);
    free(frames.list.items);
    map_free(&frames.numbers);
    if (frames.failed)
        return fail_memory(request->error);
    return true;
}

/* For each label, five doubles: hits, latency, stall, idle and its usual style. */
bool query_totals(struct request *request)
{
    const struct model *model = request->model;
    tks_gpu_totals *totals = calloc(model->labels.count, sizeof *totals);
    if (!totals)
        return fail_memory(request->error);
    struct range range = {(int64_t)request_number(request, "from", -1e18), (int64_t)request_number(request, "to", 1e18),
                          request_track(request), request_index(request, "wave", SIZE_MAX)};
    range_totals(model, range, totals);
    for (size_t i = 0; i < model->labels.count; i++) {
        double values[] = {(double)totals[i].hits, (double)totals[i].latency, (double)totals[i].stall,
                           (double)totals[i].idle, (double)model->labels.items[i].vote.style};
        out_bytes(&request->binary, values, sizeof values);
    }
    free(totals);
    return true;
}

/* For each of "tracks", the hits of each label as 32-bit numbers. */
bool query_lane_counts(struct request *request)
{
    const struct model *model = request->model;
    size_t lane_count = MIN(request_list_length(request, "tracks"), MAX_COUNTED_LANES);
    tks_gpu_totals *totals = malloc(model->labels.count * sizeof *totals);
    if (!totals)
        return fail_memory(request->error);
    for (size_t i = 0; i < lane_count; i++) {
        const struct model_track *lane = request_list_track(request, "tracks", i);
        memset(totals, 0, model->labels.count * sizeof *totals);
        if (lane)
            range_totals(model, (struct range){-MODEL_FOREVER, MODEL_FOREVER, lane, SIZE_MAX}, totals);
        for (size_t label = 0; label < model->labels.count; label++)
            out_bytes(&request->binary, &(uint32_t){(uint32_t)MIN(totals[label].hits, UINT32_MAX)}, sizeof(uint32_t));
    }
    jw_u64(&request->json, "labelCount", model->labels.count);
    free(totals);
    return true;
}
