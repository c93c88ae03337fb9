#include "gpu/export/portable/index.h"

#include "gpu/capture/portable_rows.h"

#define NUMBER(value)                                                                                                  \
    {                                                                                                                  \
        .number = (value)                                                                                              \
    }
#define TEXT(value)                                                                                                    \
    {                                                                                                                  \
        .text = (value)                                                                                                \
    }
#define ROW(index, kind, ...) att_write_row(&(index)->rows, kind, (const struct att_cell[]){__VA_ARGS__})

struct index {
    struct portable_contents *contents;
    struct att_row_writer rows;
    struct map frames, functions; /* their numbers, by their addresses in memory */
    bool out_of_memory;
};

/* A rank that was not picked keeps its number, but its host and process are nobody's business. */
static void write_ranks(struct index *index)
{
    static const struct att_rank nameless = {.folder = "", .process = "", .full_process = "", .name = ""};
    const struct att_reader *reader = index->contents->reader;
    bool *is_picked = calloc(reader->ranks.count, sizeof *is_picked);
    if (!is_picked) {
        index->out_of_memory = true;
        return;
    }
    for (size_t i = 0; i < reader->inventory.captures.count; i++)
        is_picked[reader->inventory.captures.items[i].info.rank] = true;
    for (size_t i = 0; i < reader->ranks.count; i++) {
        const struct att_rank *rank = is_picked[i] ? &reader->ranks.items[i] : &nameless;
        ROW(index, ATT_ROW_RANK, TEXT(rank->folder), TEXT(rank->process), TEXT(rank->full_process), NUMBER(rank->agent),
            TEXT(rank->name));
    }
    free(is_picked);
}

static void write_warnings(struct index *index, const struct warnings *warnings)
{
    for (size_t i = 0; i < warnings->list.count; i++)
        ROW(index, ATT_ROW_WARNING, TEXT(warnings->list.items[i]->code), TEXT(warnings->list.items[i]->message));
}

/* The place for the number of a frame or a function, which is UINT32_MAX until it is written. NULL on failure. */
static uint32_t *number_of(struct index *index, struct map *numbers, const void *item)
{
    uint32_t *number = map_index(numbers, &item, sizeof item);
    index->out_of_memory |= !number;
    return number;
}

/* Writes it unless that is done, and returns its number. */
static uint32_t write_frame(struct index *index, const tks_source_frame *frame)
{
    if (!frame)
        return 0;
    const uint32_t *known = map_get(&index->frames, &frame, sizeof(void *));
    if (known)
        return *known;
    uint32_t caller = write_frame(index, frame->caller);
    uint32_t *number = number_of(index, &index->frames, frame);
    if (!number)
        return 0;
    *number = (uint32_t)index->frames.count;
    ROW(index, ATT_ROW_FRAME, TEXT(frame->file), NUMBER((uint64_t)(frame->line + 1)), TEXT(frame->function),
        NUMBER(caller));
    return *number;
}

/* Writes it unless that is done, and returns its number. */
static uint32_t write_function(struct index *index, const struct amdgpu_function *function)
{
    uint32_t *number = number_of(index, &index->functions, function);
    if (!number)
        return 0;
    if (*number != UINT32_MAX)
        return *number;
    *number = (uint32_t)index->functions.count - 1;
    for (uint32_t i = 0; i < function->info.instruction_count; i++) {
        const tks_gpu_instruction *instruction = &function->instructions[i];
        uint32_t frame = write_frame(index, instruction->source);
        ROW(index, ATT_ROW_INSTRUCTION, NUMBER(instruction->address), NUMBER(instruction->size),
            TEXT(instruction->text), NUMBER(frame));
    }
    ROW(index, ATT_ROW_FUNCTION, NUMBER(function->info.code_object), TEXT(function->info.symbol));
    return *number;
}

static void write_origin(struct index *index, const struct att_capture *capture, const struct amdgpu_function *function)
{
    struct att_origin origin = att_library_origin_of(&index->contents->reader->library, capture, function);
    if (!origin.chip)
        return;
    const struct amdgpu_resources *resources = &origin.resources;
    uint32_t number = write_function(index, function);
    ROW(index, ATT_ROW_ORIGIN, NUMBER(number), TEXT(origin.chip->name), NUMBER(origin.has_resources),
        NUMBER(resources->vgprs), NUMBER(resources->sgprs), NUMBER(resources->lds_bytes),
        NUMBER(resources->scratch_bytes), NUMBER(resources->vgpr_spills), NUMBER(resources->sgpr_spills),
        NUMBER(resources->spills_are_unknown), NUMBER(resources->wave_size), NUMBER(resources->group_size),
        NUMBER(resources->group_size_is_fixed));
}

static void write_answer(struct index *index, const struct att_answer *answer)
{
    const struct att_question *question = &answer->question;
    struct att_cell cells[ATT_PORTABLE_MAX_CELLS] = {NUMBER(question->manner), NUMBER(question->pc.object),
                                                     NUMBER(question->pc.address)};
    if (question->topic == ATT_ASKS_FUNCTION) {
        cells[3].number = write_function(index, answer->function);
        att_write_row(&index->rows, ATT_ROW_PLACE, cells);
    } else if (question->topic == ATT_ASKS_KERNEL_NAME) {
        cells[3].text = answer->kernel_name;
        att_write_row(&index->rows, ATT_ROW_KERNEL_NAME, cells);
    } else {
        cells[3].number = answer->load.id;
        cells[4].number = answer->load.address;
        cells[5].number = answer->load.size;
        cells[6].number = answer->load.guessed;
        cells[7].number = answer->load.from_results;
        att_write_row(&index->rows, ATT_ROW_LOAD, cells);
    }
}

static void write_answers(struct index *index, const struct att_capture *capture)
{
    const struct att_answers *answers = &index->contents->answers[capture->info.index];
    ROW(index, ATT_ROW_CODE, TEXT(answers->chip ? answers->chip->name : ""), NUMBER(answers->gpu_node),
        NUMBER(answers->load_guessed), NUMBER(answers->code_missing));
    for (size_t i = 0; i < answers->files_used.count; i++)
        ROW(index, ATT_ROW_CODE_FILE, TEXT(answers->files_used.items[i]));
    write_warnings(index, &answers->warnings);
    for (size_t i = 0; i < answers->list.count; i++) {
        const struct att_answer *answer = &answers->list.items[i];
        /* They are sorted by address, so those of one function are neighbours. */
        if (answer->function && (i == 0 || answer[-1].function != answer->function))
            write_origin(index, capture, answer->function);
        write_answer(index, answer);
    }
}

static void write_streams(struct index *index, const struct att_capture *capture)
{
    const struct att_container_stream *first = att_capture_contained(capture);
    if (first)
        ROW(index, ATT_ROW_CONTAINER, TEXT(first->container->recorder->for_larger_buffer),
            TEXT(first->container->recorder->for_instructions));
    for (size_t i = 0; i < capture->engines.count; i++) {
        const struct att_engine *engine = &capture->engines.items[i];
        const struct att_container_stream *contained = engine->files->contained;
        ROW(index, ATT_ROW_STREAM, TEXT(engine->files->input.name), NUMBER(engine->files->size), NUMBER(engine->number),
            NUMBER(contained ? contained->made_header : 0), NUMBER(contained && contained->omits_instructions));
    }
}

/* All parts are listed, also those that are not copied, or the copy would warn that they are missing. */
static void write_decoded_files(struct index *index, const struct att_capture *capture)
{
    for (size_t i = 0; i < capture->file_count; i++)
        ROW(index, ATT_ROW_PART, TEXT(capture->files[i].input.name), NUMBER(capture->files[i].size));
    for (size_t i = 0; i < capture->engines.count; i++)
        ROW(index, ATT_ROW_ENGINE, NUMBER(capture->engines.items[i].number));
    for (size_t kind = 0; kind < ATT_OWN_LISTINGS; kind++)
        if (capture->own_listings[kind].name)
            ROW(index, ATT_ROW_OWN_LISTING, NUMBER(kind), TEXT(capture->own_listings[kind].name));
}

static void write_dispatch(struct index *index, const struct att_capture *capture)
{
    const tks_gpu_dispatch *info = &capture->info;
    tks_gpu_form form = capture->decoded ? TKS_GPU_DECODED : info->form;
    ROW(index, ATT_ROW_DISPATCH, NUMBER(info->number), NUMBER(info->agent), TEXT(info->process), TEXT(info->path),
        NUMBER(form), NUMBER(info->bytes), NUMBER(info->synthetic), NUMBER(info->rank),
        NUMBER(capture->has_unpicked_engines), NUMBER(capture->decoded_folder != NULL));
    if (form == TKS_GPU_RAW)
        write_streams(index, capture);
    else
        write_decoded_files(index, capture);
    write_answers(index, capture);
}

static void write_rows(struct index *index)
{
    const struct att_reader *reader = index->contents->reader;
    ROW(index, ATT_ROW_TRACE, NUMBER(reader->was_file), NUMBER(reader->is_picked_from));
    write_ranks(index);
    write_warnings(index, &reader->inventory.warnings);
    if (index->contents->given_listing)
        ROW(index, ATT_ROW_GIVEN_LISTING, TEXT(index->contents->given_listing->input.name));
    for (size_t i = 0; i < reader->inventory.captures.count; i++)
        write_dispatch(index, &reader->inventory.captures.items[i]);
}

void portable_write_index(struct portable_contents *contents, struct out *out)
{
    struct arena arena = {0};
    struct json_writer json = {.out = out, .indented_levels = 1};
    const char *root = att_portable_root(&arena, contents->reader->path, contents->reader->was_file);
    struct index index = {.contents = contents, .rows = {.json = &json, .root = root}, .out_of_memory = !root};
    jw_array(&json, NULL);
    if (root)
        write_rows(&index);
    jw_end_array(&json);
    out->failed |= index.out_of_memory;
    contents->function_count = index.functions.count;
    map_free(&index.frames);
    map_free(&index.functions);
    out_free(&index.rows.scratch);
    arena_free(&arena);
}
