/* The tooltips of a thread trace's items. */
#include "base/bytes.h"
#include "gpu/view/load/engine.h"
#include "os/folder.h"

#include <inttypes.h>

static void describe_place(const struct model *model, uint64_t tag, unsigned simd, unsigned slot,
                           struct model_details *details)
{
    model_detail(details, "where", "engine %u, %s %u, SIMD %u, slot %u", bits(tag, 24, 47),
                 load_cu_word(model->setup.isa), bits(tag, 16, 23), simd, slot);
}

static void describe_instruction(const struct model *model, const struct model_track *lane,
                                 const struct model_item *item, struct model_details *details)
{
    const tks_gpu_instruction *instruction = model->labels.items[item->label].instruction;
    int64_t start = item->start + lane->shift;
    if (instruction)
        model_detail(details, "pc", "0x%" PRIx64 " in code object %" PRIu64, instruction->address,
                     instruction->function->code_object);
    else
        details->title =
            arena_format(&details->arena, "%s (instruction not known)", model->labels.items[item->label].text);
    if (item->style == STYLE_MATRIX)
        model_detail(details, "category", "MFMA (raw VALU)");
    else if (item->style == STYLE_BARRIER)
        model_detail(details, "category", "barrier (raw IMMED)");
    else
        model_detail(details, "category", "%s", model->styles[item->style].name);
    model_detail(details, "t0", "%" PRId64, start);
    model_detail(details, "t_issue", "%" PRId64, start + item->stall);
    model_detail(details, "t_end", "%" PRId64, start + item->duration);
    model_detail(details, "duration", "%" PRId64, item->duration);
    model_detail(details, "stall", "%" PRId64, item->stall);
    model_detail(details, "exec", "%" PRId64, item->duration - item->stall);
    unsigned sub_rows = model_series(lane, LANE_INSTRUCTIONS)->stack_height;
    if (sub_rows > 1)
        model_detail(details, "sub-row", "%" PRId64 "/%u", item->stack + 1, sub_rows);
    details->has_times = true;
}

static void describe_code(const struct model *model, const char *name, uint32_t label, struct model_details *details)
{
    const tks_gpu_instruction *instruction = model->labels.items[label].instruction;
    if (!instruction)
        return;
    model_detail(details, name, "0x%" PRIx64 " %s", instruction->address, instruction->text);
    if (instruction->source)
        model_detail(details, "source", "%s:%" PRId64, path_name(instruction->source->file), instruction->source->line);
}

void load_describe(void *context, const struct model_track *track, size_t level, const struct model_item *item,
                   struct model_details *details)
{
    const struct model *model = context;
    uint64_t tag = track->spec.tag, detail = (uint64_t)item->detail;
    switch (tag >> 48) {
    case ROLE_LANE:
        if (level == LANE_INSTRUCTIONS)
            describe_instruction(model, track, item, details);
        else if (level == LANE_STATES || level == LANE_CAUSES)
            details->title = model->styles[item->style].name;
        if (level == LANE_CAUSES) {
            describe_code(model, "at", (uint32_t)item->label, details);
            describe_code(model, "waiting for", (uint32_t)detail, details);
        }
        describe_place(model, tag, bits(tag, 8, 15), bits(tag, 0, 7), details);
        break;
    case ROLE_CU:
        describe_place(model, tag, bits(detail, 5, 6), bits(detail, 0, 4), details);
        break;
    case ROLE_SHADER_DATA:
        model_detail(details, "value", "%u (0x%x)", bits(detail, 0, 31), bits(detail, 0, 31));
        describe_place(model, tag | bits(detail, 48, 55) << 16, bits(detail, 40, 47), bits(detail, 32, 39), details);
        break;
    case ROLE_OTHER_SIMD:
        model_detail(details, "where", "the SIMD that shares the traced one's memory pipes");
        break;
    case ROLE_PHASES:
        describe_code(model, "starts at", bits(detail, 0, 31), details);
        describe_place(model, tag, bits(detail, 40, 47), bits(detail, 32, 39), details);
        break;
    case ROLE_MATRIX_PIPE:
        if (item->style != STYLE_MATRIX)
            details->title = arena_format(&details->arena, "idle: the next wave to feed it was mainly %s",
                                          model->labels.items[item->label].text);
        describe_code(model, "at", bits(detail, 0, 31), details);
        describe_code(model, "waiting for", bits(detail, 32, 63), details);
        break;
    default:
        break;
    }
    if (track->shift)
        model_detail(details, "engine's own clock", "%" PRId64, item->start);
}
