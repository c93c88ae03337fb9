#include "gpu/read/portable/code_rows.h"

/* These are above what a code object or a listing can give. */
enum { MAX_FRAME_DEPTH = 512, MAX_INSTRUCTION_BYTES = 64, MAX_REGISTERS = 2048, MAX_GROUP_SIZE = 1024 };

static bool find_frame(const struct att_code_rows *code, uint64_t number, struct att_numbered_frame *found)
{
    if (number > code->frames.count)
        return false;
    *found = number > 0 ? code->frames.items[number - 1] : (struct att_numbered_frame){0};
    return true;
}

static bool take_frame(struct att_code_rows *code, const struct att_cell *cells, tks_error *error)
{
    struct att_numbered_frame caller;
    if (!find_frame(code, cells[3].number, &caller) || caller.depth == MAX_FRAME_DEPTH)
        return false;
    if (cells[1].number > (uint64_t)UINT32_MAX + 1)
        return false;
    int64_t line = (int64_t)cells[1].number - 1;
    const tks_source_frame *frame =
        amdgpu_program_frame(&code->library->program, cells[0].text, line, cells[2].text, caller.frame);
    if (!frame || !ARRAY_PUSH(&code->frames, (struct att_numbered_frame){frame, caller.depth + 1}))
        return fail_memory(error);
    return true;
}

static bool take_instruction(struct att_code_rows *code, const struct att_cell *cells, tks_error *error)
{
    uint64_t address = cells[0].number, size = cells[1].number;
    struct att_numbered_frame source;
    if (size == 0 || size > MAX_INSTRUCTION_BYTES || !find_frame(code, cells[3].number, &source))
        return false;
    if (code->instructions.count > 0 && address <= ARRAY_LAST(&code->instructions)->address)
        return false;
    tks_gpu_instruction instruction = {.address = address,
                                       .text = amdgpu_program_text(&code->library->program, cells[2].text),
                                       .source = source.frame,
                                       .size = (uint32_t)size};
    if (!instruction.text || !ARRAY_PUSH(&code->instructions, instruction))
        return fail_memory(error);
    return true;
}

static bool take_function(struct att_code_rows *code, const struct att_cell *cells, tks_error *error)
{
    struct att_library *library = code->library;
    if (code->instructions.count == 0)
        return false;
    const struct amdgpu_function *function =
        amdgpu_program_add(&library->program, cells[0].number, cells[1].text, &code->instructions);
    code->instructions.count = 0;
    if (!function || !ARRAY_PUSH(&code->functions, function))
        return fail_memory(error);
    return true;
}

static bool are_possible(const struct amdgpu_resources *resources)
{
    if (resources->wave_size != 32 && resources->wave_size != 64)
        return false;
    if (resources->vgprs > MAX_REGISTERS || resources->sgprs > MAX_REGISTERS)
        return false;
    return resources->group_size <= MAX_GROUP_SIZE && (resources->group_size > 0 || !resources->group_size_is_fixed);
}

bool att_take_origin_row(struct att_code_rows *code, const struct att_capture *capture, const struct att_cell *cells,
                         tks_error *error)
{
    struct att_origin origin = {.chip = amdgpu_chip_by_name(cells[1].text), .has_resources = cells[2].number != 0};
    if (origin.has_resources)
        origin.resources = (struct amdgpu_resources){
            .vgprs = (unsigned)cells[3].number,
            .sgprs = (unsigned)cells[4].number,
            .lds_bytes = (uint32_t)cells[5].number,
            .scratch_bytes = (uint32_t)cells[6].number,
            .vgpr_spills = (uint32_t)cells[7].number,
            .sgpr_spills = (uint32_t)cells[8].number,
            .spills_are_unknown = cells[9].number != 0,
            .wave_size = (unsigned)cells[10].number,
            .group_size = (uint32_t)cells[11].number,
            .group_size_is_fixed = cells[12].number != 0,
        };
    if (cells[0].number >= code->functions.count || !origin.chip)
        return false;
    if (origin.has_resources && !are_possible(&origin.resources))
        return false;
    struct att_origin_note *note =
        att_library_origin_note(code->library, capture, code->functions.items[cells[0].number]);
    if (!note)
        return fail_memory(error);
    note->copied = origin;
    return true;
}

bool att_take_code_row(struct att_code_rows *code, enum att_row_kind kind, const struct att_cell *cells,
                       tks_error *error)
{
    switch (kind) {
    case ATT_ROW_FRAME:
        return take_frame(code, cells, error);
    case ATT_ROW_INSTRUCTION:
        return take_instruction(code, cells, error);
    case ATT_ROW_FUNCTION:
        return take_function(code, cells, error);
    default:
        return false;
    }
}

void att_code_rows_free(struct att_code_rows *code)
{
    free(code->frames.items);
    free(code->instructions.items);
    free(code->functions.items);
}
