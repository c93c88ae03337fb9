#include "gpu/read/reader.h"

#include "gpu/capture/listing_read.h"
#include "gpu/capture/portable.h"
#include "gpu/capture/scan.h"
#include "gpu/read/decoded.h"
#include "gpu/read/portable/open.h"
#include "gpu/read/selection.h"

static bool add_listing(struct att_reader *reader, const char *path, tks_error *error)
{
    struct att_library *library = &reader->library;
    const char *kept_path = arena_string(&reader->inventory.arena, path);
    if (!kept_path || !ARRAY_PUSH(&library->listings, (struct att_listing){0}))
        return fail_memory(error);
    struct att_listing *listing = ARRAY_LAST(&library->listings);
    if (!att_listing_read(listing, input_of_file(kept_path), &library->program, &reader->inventory.warnings, error))
        return false;
    if (listing->functions.count == 0)
        warn(&reader->inventory.warnings, "NO_CODE", "the listing %s has no instructions", path);
    return true;
}

static bool set_up_code(struct att_reader *reader, const tks_options *options, tks_error *error)
{
    struct amdgpu_disassembler *disassembler = &reader->library.disassembler;
    const char *llvm = options->llvm ? options->llvm : getenv("TICKSCOPE_LLVM");
    if (llvm && llvm[0]) {
        disassembler->llvm = arena_string(&reader->inventory.arena, llvm);
        if (!disassembler->llvm)
            return fail_memory(error);
    }
    disassembler->chip = options->chip ? amdgpu_chip_by_name(options->chip) : NULL;
    if (options->chip && !disassembler->chip)
        return fail(error, TKS_ERROR_ARGUMENT, "\"%s\" is not a known chip; expected a name such as gfx942",
                    options->chip);
    for (size_t i = 0; i < options->code_object_folder_count; i++)
        if (!att_inventory_add_objects(&reader->inventory, options->code_object_folders[i], error))
            return false;
    for (size_t i = 0; i < options->listing_count; i++)
        if (!add_listing(reader, options->listings[i], error))
            return false;
    return true;
}

static bool open_copy(struct att_reader *reader, const char *index, const tks_options *options, tks_error *error)
{
    if (!att_portable_open(reader, index, error))
        return false;
    /* The picks that made a copy can name a dispatch which another of them has left out. */
    return reader->is_picked_from || att_select_captures(reader, options, error);
}

static bool find_dispatches(struct att_reader *reader, const char *path, const tks_options *options, tks_error *error)
{
    struct arena *arena = &reader->inventory.arena;
    if (options->rules > TKS_GPU_RULES_0_1_7)
        return fail(error, TKS_ERROR_ARGUMENT, "unknown timing rules");
    reader->path = arena_string(arena, path);
    const char *index;
    if (!reader->path || !att_portable_find_index(arena, path, &index))
        return fail_memory(error);
    if (index)
        return open_copy(reader, index, options, error);
    reader->was_file = !path_is_folder(path);
    if (!att_inventory_scan(&reader->inventory, path, error) || !set_up_code(reader, options, error))
        return false;
    if (!att_find_ranks(&reader->inventory, &reader->ranks))
        return fail_memory(error);
    return att_select_captures(reader, options, error);
}

struct att_reader *att_reader_open(const char *path, const tks_options *options, tks_error *error)
{
    struct att_reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        fail_memory(error);
        return NULL;
    }
    reader->options = *options;
    reader->library = (struct att_library){.lock = PTHREAD_MUTEX_INITIALIZER, .inventory = &reader->inventory};
    bool ok = find_dispatches(reader, path, options, error);
    for (size_t i = 0; options->on_warning && i < reader->inventory.warnings.list.count; i++)
        options->on_warning(options->user, reader->inventory.warnings.list.items[i]);
    if (ok)
        return reader;
    att_reader_close(reader);
    return NULL;
}

void att_reader_close(struct att_reader *reader)
{
    att_library_free(&reader->library);
    att_inventory_free(&reader->inventory);
    free(reader->ranks.items);
    free(reader);
}

const struct amdgpu_function *att_reader_function_of(struct att_reader *reader, uint32_t instruction)
{
    pthread_mutex_lock(&reader->library.lock);
    const struct amdgpu_function *function = amdgpu_program_function_of(&reader->library.program, instruction);
    pthread_mutex_unlock(&reader->library.lock);
    return function;
}

enum amdgpu_isa att_dispatch_isa(const struct att_reader *reader, size_t dispatch)
{
    const struct att_capture *capture = &reader->inventory.captures.items[dispatch];
    struct att_header header = {.isa = capture->decoded ? capture->decoded->isa : AMDGPU_ISA_UNKNOWN};
    struct window window;
    for (size_t i = 0; capture->info.form == TKS_GPU_RAW && i < capture->engines.count && !header.isa; i++) {
        if (window_open_unpacked(&window, capture->engines.items[i].files->input, NULL)) {
            att_header_parse(att_header_word(capture->engines.items[i].files, window.at), &header);
            window_close(&window);
        }
    }
    return header.isa;
}
