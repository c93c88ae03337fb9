#include "gpu/read/portable/open.h"

#include "base/text.h"
#include "gpu/capture/listing_read.h"
#include "gpu/capture/portable_rows.h"
#include "gpu/read/decoded.h"
#include "gpu/read/portable/code_rows.h"

struct opening {
    struct att_reader *reader;
    struct arena *arena; /* the inventory's */
    const char *root;    /* NULL until the first row */
    struct att_code_rows code;

    /* Of the latest dispatch: */
    struct att_capture *capture; /* NULL before the first */
    struct att_container *container;
    att_files files;
    bool is_picked[ATT_MAX_ENGINE + 1];
};

/* A lack of memory in these two shows in the arena, which is looked at after each row. */
static const char *keep_paths(struct opening *opening, const char *text)
{
    struct out restored = {0};
    att_portable_restore_root(&restored, text, opening->root);
    const char *whole = out_string(&restored);
    const char *kept = whole ? arena_string(opening->arena, whole) : NULL;
    out_free(&restored);
    opening->arena->failed |= !kept;
    return kept ? kept : "";
}

static const char *keep_clean(struct opening *opening, const char *text)
{
    char *kept = arena_string(opening->arena, text);
    if (kept)
        text_clean(kept, strlen(kept));
    return kept ? kept : "";
}

/* It has the original's name, for messages. */
static struct input input_at(struct opening *opening, const char *path, const char *marked_name)
{
    struct input input = input_of_file(path ? path : "");
    input.name = keep_paths(opening, marked_name);
    return input;
}

static bool take_trace(struct opening *opening, const struct att_cell *cells)
{
    opening->reader->was_file = cells[0].number != 0;
    opening->reader->is_picked_from = cells[1].number != 0;
    opening->root = att_portable_root(opening->arena, opening->reader->path, opening->reader->was_file);
    return true;
}

static bool take_rank(struct opening *opening, const struct att_cell *cells, tks_error *error)
{
    struct att_rank rank = {.folder = arena_string(opening->arena, cells[0].text),
                            .process = arena_string(opening->arena, cells[1].text),
                            .full_process = arena_string(opening->arena, cells[2].text),
                            .agent = cells[3].number,
                            .name = keep_clean(opening, cells[4].text)};
    return ARRAY_PUSH(&opening->reader->ranks, rank) || fail_memory(error);
}

static bool take_warning(struct opening *opening, const struct att_cell *cells, tks_error *error)
{
    const char *code = cells[0].text;
    if (!code[0] || code[strspn(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")])
        return false;
    struct warnings *warnings =
        opening->capture ? &opening->capture->answers->warnings : &opening->reader->inventory.warnings;
    warn(warnings, keep_clean(opening, code), "%s", keep_paths(opening, cells[1].text));
    return !warnings->out_of_memory || fail_memory(error);
}

static bool take_given_listing(struct opening *opening, const struct att_cell *cells, tks_error *error)
{
    struct att_reader *reader = opening->reader;
    struct att_library *library = &reader->library;
    if (library->listings.count > 0)
        return false;
    struct input input = input_at(opening, att_portable_given_listing(opening->arena, reader->path), cells[0].text);
    if (opening->arena->failed || !ARRAY_PUSH(&library->listings, (struct att_listing){0}))
        return fail_memory(error);
    return att_listing_read(library->listings.items, input, &library->program, &reader->inventory.warnings, error);
}

static bool list_raw_engines(struct att_capture *capture)
{
    for (size_t i = 0; i < capture->file_count; i++) {
        const struct att_file *file = &capture->files[i];
        struct att_engine engine = {.number = (unsigned)file->name.engine, .files = file, .file_count = 1};
        if (!ARRAY_PUSH(&capture->engines, engine))
            return false;
    }
    return true;
}

/* The folder's shared files also tell of engines that were not picked. */
static bool list_decoded_engines(struct opening *opening)
{
    struct att_capture *capture = opening->capture;
    if (!att_decoded_index(capture, opening->arena))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < capture->engines.count; i++)
        if (opening->is_picked[capture->engines.items[i].number])
            capture->engines.items[kept++] = capture->engines.items[i];
    capture->engines.count = kept;
    return true;
}

static bool finish_dispatch(struct opening *opening, tks_error *error)
{
    struct att_capture *capture = opening->capture;
    if (!capture)
        return true;
    capture->files = arena_copy(opening->arena, opening->files.items, opening->files.count * sizeof *capture->files);
    if (!capture->files)
        return fail_memory(error);
    capture->file_count = opening->files.count;
    if (capture->info.form == TKS_GPU_RAW && !list_raw_engines(capture))
        return fail_memory(error);
    if (capture->info.form == TKS_GPU_DECODED && !list_decoded_engines(opening))
        return fail_memory(error);
    capture->info.engine_count = capture->engines.count;
    bool has_listing = capture->own_listings[ATT_OWN_CODE_JSON].name || capture->own_listings[ATT_OWN_STATS_CSV].name;
    if (capture->info.form == TKS_GPU_TOTALS && !has_listing)
        return fail(error, TKS_ERROR_INPUT, "%s is damaged: its index names no listing for a dispatch of totals",
                    opening->reader->path);
    att_answers_sort(capture->answers);
    opening->container = NULL;
    opening->files.count = 0;
    memset(opening->is_picked, false, sizeof opening->is_picked);
    return true;
}

static bool take_dispatch(struct opening *opening, const struct att_cell *cells, tks_error *error)
{
    struct att_reader *reader = opening->reader;
    uint64_t form = cells[4].number, bytes = cells[5].number, rank = cells[7].number;
    /* Sizes get added up. */
    if (form > TKS_GPU_TOTALS || bytes > INT64_MAX >> 16 || rank >= reader->ranks.count)
        return false;
    if (!finish_dispatch(opening, error))
        return false;
    size_t index = reader->inventory.captures.count;
    struct att_capture capture = {
        .info = {.index = index,
                 .number = cells[0].number,
                 .agent = cells[1].number,
                 .process = arena_string(opening->arena, cells[2].text),
                 .path = keep_paths(opening, cells[3].text),
                 .form = (tks_gpu_form)form,
                 .bytes = bytes,
                 .synthetic = cells[6].number != 0,
                 .rank = (size_t)rank,
                 .rank_name = reader->ranks.items[rank].name},
        .serial = index,
        .has_unpicked_engines = cells[8].number != 0,
        .decoded_folder = cells[9].number ? att_portable_dispatch_folder(opening->arena, reader->path, index) : NULL,
        .answers = arena_alloc(opening->arena, sizeof(struct att_answers)),
    };
    if (!ARRAY_PUSH(&reader->inventory.captures, capture))
        return fail_memory(error);
    opening->capture = ARRAY_LAST(&reader->inventory.captures);
    return true;
}

static bool take_container(struct opening *opening, const struct att_cell *cells)
{
    if (opening->files.count > 0)
        return false;
    struct att_recorder recorder = {keep_clean(opening, cells[0].text), keep_clean(opening, cells[1].text)};
    struct att_container container = {.recorder = arena_copy(opening->arena, &recorder, sizeof recorder)};
    opening->container = arena_copy(opening->arena, &container, sizeof container);
    return true;
}

static struct att_file next_file(struct opening *opening, const struct att_cell *cells)
{
    const tks_gpu_dispatch *dispatch = &opening->capture->info;
    const char *path = att_portable_file(opening->arena, opening->reader->path, dispatch->index, opening->files.count);
    return (struct att_file){.input = input_at(opening, path, cells[0].text),
                             .folder = dispatch->path,
                             .prefix = dispatch->process,
                             .size = cells[1].number};
}

/* A stream's size sets its work budget, so the index may not overstate it. */
static bool limit_size(struct att_file *file, tks_error *error)
{
    struct input_reader reader;
    tks_error problem = {0};
    bool is_there = input_open(&reader, file->input, &problem);
    file->size = is_there ? MIN(file->size, reader.size) : 0;
    input_close(&reader);
    return problem.status != TKS_ERROR_MEMORY || fail_memory(error);
}

static bool take_stream(struct opening *opening, const struct att_cell *cells, tks_error *error)
{
    if (opening->capture->info.form != TKS_GPU_RAW || cells[2].number > ATT_MAX_ENGINE)
        return false;
    struct att_file file = next_file(opening, cells);
    file.name = (struct att_name){ATT_STREAM_FILE, .tag = "", .engine = cells[2].number};
    if (opening->container) {
        struct att_container_stream stream = {.container = opening->container,
                                              .made_header = cells[3].number,
                                              .omits_instructions = cells[4].number != 0};
        file.contained = arena_copy(opening->arena, &stream, sizeof stream);
        /* The viewer tells dispatches apart by this file's content. */
        opening->container->stored = file.input;
    }
    if (!limit_size(&file, error))
        return false;
    return ARRAY_PUSH(&opening->files, file) || fail_memory(error);
}

static bool take_part(struct opening *opening, const struct att_cell *cells, tks_error *error)
{
    struct att_file file = next_file(opening, cells);
    file.name = att_parse_name(path_name(file.input.name));
    file.name.engine = MIN(file.name.engine, ATT_MAX_ENGINE);
    if (opening->capture->info.form != TKS_GPU_DECODED || file.name.kind < ATT_CODE_JSON)
        return false;
    return ARRAY_PUSH(&opening->files, file) || fail_memory(error);
}

static bool take_engine(struct opening *opening, const struct att_cell *cells)
{
    if (cells[0].number > ATT_MAX_ENGINE)
        return false;
    opening->is_picked[cells[0].number] = true;
    return true;
}

static bool take_own_listing(struct opening *opening, const struct att_cell *cells)
{
    struct att_capture *capture = opening->capture;
    if (cells[0].number >= ATT_OWN_LISTINGS)
        return false;
    size_t kind = (size_t)cells[0].number;
    const char *path = att_portable_own_listing(opening->arena, opening->reader->path, capture->info.index, kind);
    capture->own_listings[kind] = input_at(opening, path, cells[1].text);
    return true;
}

static bool take_code(struct att_answers *answers, const struct att_cell *cells)
{
    answers->chip = amdgpu_chip_by_name(cells[0].text);
    answers->gpu_node = cells[1].number;
    answers->load_guessed = cells[2].number != 0;
    answers->code_missing = cells[3].number != 0;
    return true;
}

static bool take_answer(struct opening *opening, enum att_row_kind kind, const struct att_cell *cells, tks_error *error)
{
    struct att_answer answer = {.question = {.manner = cells[0].number, .pc = {cells[1].number, cells[2].number}}};
    if (kind == ATT_ROW_PLACE) {
        if (cells[3].number >= opening->code.functions.count)
            return false;
        answer.question.topic = ATT_ASKS_FUNCTION;
        answer.function = opening->code.functions.items[cells[3].number];
    } else if (kind == ATT_ROW_KERNEL_NAME) {
        answer.question.topic = ATT_ASKS_KERNEL_NAME;
        answer.kernel_name = amdgpu_program_text(&opening->reader->library.program, cells[3].text);
        if (!answer.kernel_name)
            return fail_memory(error);
    } else {
        answer.question.topic = ATT_ASKS_LOAD;
        answer.load = (struct att_load){.id = cells[3].number,
                                        .address = cells[4].number,
                                        .size = cells[5].number,
                                        .from_start = true,
                                        .guessed = cells[6].number != 0,
                                        .from_results = cells[7].number != 0};
    }
    return ARRAY_PUSH(&opening->capture->answers->list, answer) || fail_memory(error);
}

static bool take_known_row(struct opening *opening, enum att_row_kind kind, const struct att_cell *cells,
                           tks_error *error)
{
    switch (kind) {
    case ATT_ROW_TRACE:
        return take_trace(opening, cells);
    case ATT_ROW_RANK:
        return take_rank(opening, cells, error);
    case ATT_ROW_WARNING:
        return take_warning(opening, cells, error);
    case ATT_ROW_GIVEN_LISTING:
        return take_given_listing(opening, cells, error);
    case ATT_ROW_DISPATCH:
        return take_dispatch(opening, cells, error);
    case ATT_ROW_CONTAINER:
        return take_container(opening, cells);
    case ATT_ROW_STREAM:
        return take_stream(opening, cells, error);
    case ATT_ROW_PART:
        return take_part(opening, cells, error);
    case ATT_ROW_ENGINE:
        return take_engine(opening, cells);
    case ATT_ROW_OWN_LISTING:
        return take_own_listing(opening, cells);
    case ATT_ROW_CODE:
        return take_code(opening->capture->answers, cells);
    case ATT_ROW_CODE_FILE:
        return ARRAY_PUSH(&opening->capture->answers->files_used, keep_paths(opening, cells[0].text)) ||
               fail_memory(error);
    case ATT_ROW_ORIGIN:
        return att_take_origin_row(&opening->code, opening->capture, cells, error);
    case ATT_ROW_PLACE:
    case ATT_ROW_KERNEL_NAME:
    case ATT_ROW_LOAD:
        return take_answer(opening, kind, cells, error);
    default:
        return att_take_code_row(&opening->code, kind, cells, error);
    }
}

static bool take_row(void *user, enum att_row_kind kind, const struct att_cell *cells, tks_error *error)
{
    struct opening *opening = user;
    bool is_first = !opening->root;
    if (is_first != (kind == ATT_ROW_TRACE) || (kind > ATT_ROW_DISPATCH && !opening->capture))
        return false;
    bool ok = take_known_row(opening, kind, cells, error);
    return opening->arena->failed ? fail_memory(error) : ok;
}

bool att_portable_open(struct att_reader *reader, const char *index, tks_error *error)
{
    struct opening opening = {.reader = reader, .arena = &reader->inventory.arena, .code.library = &reader->library};
    bool ok = att_read_rows(input_of_file(index), take_row, &opening, error) && finish_dispatch(&opening, error);
    att_code_rows_free(&opening.code);
    free(opening.files.items);
    if (ok && !opening.capture)
        return fail(error, TKS_ERROR_INPUT, "%s is damaged: it lists no dispatch", index);
    return ok;
}
