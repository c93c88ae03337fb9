#include "gpu/capture/dispatch_code.h"

#include "base/text.h"
#include "gpu/capture/container/code.h"
#include "gpu/capture/only_kernel.h"
#include "gpu/capture/recall.h"
#include "gpu/code/elf_file.h"

#include <inttypes.h>
#include <stdio.h>

static void lock_and_prepare(struct att_code *code)
{
    pthread_mutex_lock(&code->search.library->lock);
    const struct att_container_stream *contained = att_capture_contained(code->search.capture);
    if (!code->results_sought && contained)
        warnings_copy(&code->warnings, &contained->container->warnings);
    else if (!code->results_sought)
        att_search_find_results(&code->search, &code->warnings);
    code->results_sought = true;
}

static void unlock(struct att_code *code)
{
    code->warnings.out_of_memory |= code->search.out_of_memory;
    pthread_mutex_unlock(&code->search.library->lock);
}

const struct att_listing *att_code_own_listing(struct att_code *code)
{
    lock_and_prepare(code);
    const struct att_listing *listing = att_search_own_listing(&code->search, &code->warnings);
    unlock(code);
    return listing;
}

static bool is_entry(const char *symbol, uint64_t function_address, uint64_t address)
{
    return !symbol[0] || address == function_address || address == function_address + AMDGPU_PRELOAD_BYTES;
}

/* One search through the sources. */
struct lookup {
    struct att_code *code;
    const struct att_query *query;
    bool wants_instructions; /* otherwise a symbol is enough */
    const struct amdgpu_function *function;
    const char *symbol;
    const char *file; /* the name of the source that has it */
    const char *unreadable_object;
    tks_error why_unreadable;
};

static bool try_listing(struct lookup *lookup, const struct att_listing *listing)
{
    struct att_pc pc = lookup->query->pc;
    const struct amdgpu_function *function = att_listing_function_at(listing, pc.object, pc.address);
    if (!function || (lookup->query->purpose == ATT_WAVE_START &&
                      !is_entry(function->info.symbol, function->info.address, pc.address)))
        return false;
    if (listing->gap_address && lookup->wants_instructions)
        warn(&lookup->code->warnings, "CODE_MISMATCH",
             "%s lacks the instructions after 0x%" PRIx64
             ", so costs may be on the wrong ones. Give the listing with all its rows",
             listing->input.name, listing->gap_address);
    lookup->function = function;
    lookup->symbol = function->info.symbol;
    lookup->file = listing->input.name;
    return true;
}

static bool is_named_for(const struct att_listing *listing, const tks_gpu_dispatch *dispatch)
{
    struct att_name name = {0};
    att_parse_decoded_name(listing->input.name, &name);
    return name.dispatch == dispatch->number && name.agent == dispatch->agent;
}

/* Listings of several processes can have code at one address, so a dispatch's own goes first. */
static bool try_given_listings(struct lookup *lookup)
{
    const struct att_search *search = &lookup->code->search;
    for (int wants_named = 1; wants_named >= 0; wants_named--) {
        for (size_t i = 0; i < search->library->listings.count; i++) {
            const struct att_listing *listing = &search->library->listings.items[i];
            if (is_named_for(listing, &search->capture->info) == wants_named && try_listing(lookup, listing))
                return true;
        }
    }
    return false;
}

static const struct amdgpu_symbol *find_symbol(struct lookup *lookup, struct att_candidate *candidate)
{
    struct att_search *search = &lookup->code->search;
    const struct att_query *query = lookup->query;
    att_search_inspect(search, candidate, query->pc.object, query->isa, query->load);
    if (candidate->trust == ATT_REJECTED)
        return NULL;
    const struct amdgpu_symbol *symbol = amdgpu_object_symbol_at(candidate->object, query->pc.address);
    if (query->purpose != ATT_WAVE_START)
        return symbol;
    if (symbol && (symbol->name[0] || candidate->object->kernel_count == 0) &&
        is_entry(symbol->name, symbol->address, query->pc.address))
        return symbol;
    if (!candidate->used)
        att_search_distrust(search, candidate, ATT_REJECTED,
                            "%s is not the code object that ran: waves start at 0x%" PRIx64 ", where it has no kernel",
                            candidate->input.name, query->pc.address);
    return NULL;
}

/* NULL unless the candidate has the code, whose bytes are then read. */
static const struct amdgpu_symbol *symbol_in(struct lookup *lookup, struct att_candidate *candidate)
{
    const struct amdgpu_symbol *symbol = find_symbol(lookup, candidate);
    tks_error error;
    if (!symbol || amdgpu_image_read(&candidate->object->image, symbol->bytes, (size_t)symbol->size, &error))
        return symbol;
    lookup->code->search.out_of_memory |= error.status == TKS_ERROR_MEMORY;
    warn(&lookup->code->warnings, "UNREADABLE", "%s", error.message);
    return NULL;
}

static void note_origin(struct att_search *search, const struct amdgpu_function *function,
                        const struct amdgpu_object *object)
{
    struct att_origin_note *note = att_library_origin_note(search->library, search->capture, function);
    if (note)
        note->object = object;
    search->out_of_memory |= !note;
}

static bool try_object(struct lookup *lookup, struct att_candidate *candidate, const struct amdgpu_symbol *symbol)
{
    struct att_code *code = lookup->code;
    code->chip = candidate->object->chip;
    if (lookup->wants_instructions) {
        lookup->function = att_library_function(code->search.library, candidate->object, lookup->query->pc.object,
                                                symbol, &lookup->why_unreadable);
        if (!lookup->function) {
            code->search.out_of_memory |= lookup->why_unreadable.status == TKS_ERROR_MEMORY;
            lookup->unreadable_object = candidate->input.name;
            return false;
        }
        note_origin(&code->search, lookup->function, candidate->object);
    }
    if (candidate->reason)
        warn(&code->warnings, "CODE_MISMATCH",
             "%s. It is used for want of another, so costs may be on the wrong instructions; name the right one with "
             "--code-objects or --listing",
             candidate->reason);
    candidate->used = true;
    lookup->symbol = symbol->name;
    lookup->file = candidate->input.name;
    return true;
}

static bool have_same_code(const struct amdgpu_symbol *a, const struct amdgpu_symbol *b)
{
    return a->size == b->size && memcmp(a->bytes, b->bytes, (size_t)a->size) == 0;
}

static bool try_objects(struct lookup *lookup, att_candidates *candidates, enum att_trust trust)
{
    /* Once one file has served for a code object, no other may. */
    for (size_t i = 0; i < candidates->count; i++) {
        struct att_candidate *candidate = &candidates->items[i];
        if (!candidate->used)
            continue;
        const struct amdgpu_symbol *symbol = candidate->trust == trust ? symbol_in(lookup, candidate) : NULL;
        return symbol && try_object(lookup, candidate, symbol);
    }
    struct att_candidate *best = NULL;
    const struct amdgpu_symbol *best_symbol = NULL;
    for (size_t i = 0; i < candidates->count && !(best && best->is_expected); i++) {
        struct att_candidate *candidate = &candidates->items[i];
        const struct amdgpu_symbol *symbol = candidate->trust <= trust ? symbol_in(lookup, candidate) : NULL;
        if (!symbol || candidate->trust != trust)
            continue;
        if (best && !have_same_code(best_symbol, symbol)) {
            warn(&lookup->code->warnings, "CODE_MISMATCH",
                 "%s and %s both fit the trace and hold different code, so neither is used. Name a folder with only "
                 "the right one with --code-objects",
                 best->input.name, candidate->input.name);
            return false;
        }
        if (!best) {
            best = candidate;
            best_symbol = symbol;
        }
    }
    return best && try_object(lookup, best, best_symbol);
}

static bool look_up(struct lookup *lookup)
{
    if (try_given_listings(lookup))
        return true;
    uint64_t id = lookup->query->pc.object;
    att_candidates none = {0},
                   *candidates = id ? att_search_candidates(&lookup->code->search, id, lookup->query->isa) : NULL;
    candidates = candidates ? candidates : &none;
    bool found = try_objects(lookup, candidates, ATT_TRUSTED) ||
                 try_listing(lookup, att_search_own_listing(&lookup->code->search, &lookup->code->warnings));
    if (!found && candidates != &none) {
        att_search_add_foreign(&lookup->code->search, id, candidates);
        found = try_objects(lookup, candidates, ATT_DOUBTED) || try_objects(lookup, candidates, ATT_WRONG_SIZE);
    }
    for (size_t i = 0; i < candidates->count; i++) {
        const struct att_candidate *candidate = &candidates->items[i];
        /* A file without an id may be meant for another one. */
        bool is_worth_telling = found ? candidate->is_expected && candidate->id
                                      : candidate->is_expected || (candidate->id && candidates->count <= 4);
        if (candidate->inspected && candidate->reason && !candidate->used && is_worth_telling)
            warn(&lookup->code->warnings, "CODE_MISMATCH", "%s. It is not used", candidate->reason);
    }
    return found;
}

/* The name of a code object that may have the code, but that this build cannot look into; else NULL. */
static const char *opaque_object(const struct lookup *lookup)
{
    struct att_search *search = &lookup->code->search;
    const struct att_container_stream *contained = att_capture_contained(search->capture);
    if (contained)
        return contained->container->objects.count > 0 ? contained->container->objects.items->name : NULL;
    const att_candidates *candidates = att_search_candidates(search, lookup->query->pc.object, lookup->query->isa);
    for (size_t i = 0; candidates && i < candidates->count; i++) {
        const struct amdgpu_object *object = att_library_object(search->library, candidates->items[i].input, NULL);
        if (object && object->is_opaque)
            return candidates->items[i].input.name;
    }
    return NULL;
}

static void warn_of_missing_code(const struct lookup *lookup)
{
    static const char *const listing_hint = "give the dispatch's code.json or stats CSV with --listing";
    struct att_code *code = lookup->code;
    const struct att_capture *capture = code->search.capture;
    struct att_pc pc = lookup->query->pc;
    const att_candidates *candidates =
        pc.object ? att_search_candidates(&code->search, pc.object, lookup->query->isa) : NULL;
    bool has_object = false;
    for (size_t i = 0; candidates && i < candidates->count; i++)
        has_object |= candidates->items[i].used;

    bool is_further_jump = code->code_missing && lookup->query->purpose == ATT_JUMP_TARGET && pc.object == 0;
    code->code_missing = true;
    if (is_further_jump)
        return;
    const char *opaque = amdgpu_elf_is_readable ? NULL : opaque_object(lookup);
    if (opaque && att_capture_contained(capture))
        warn(&code->warnings, "NO_LLVM",
             "this build of Tickscope cannot read the code objects in %s, so records have timing but no instruction. "
             "Run `tickscope export --format html` on Linux, and open the file that it writes",
             capture->info.path);
    else if (opaque)
        warn(&code->warnings, "NO_LLVM",
             "this build of Tickscope cannot read code objects such as %s, so records have timing but no instruction. "
             "Run `tickscope export --format html` on Linux and open the file that it writes, or %s",
             opaque, listing_hint);
    else if (lookup->unreadable_object)
        warn(&code->warnings, "NO_LLVM", "cannot disassemble %s: %s, or %s", lookup->unreadable_object,
             lookup->why_unreadable.message, listing_hint);
    else if (att_capture_contained(capture))
        warn(&code->warnings, "NO_CODE",
             "waves in %s run code that the file lacks, or whose load address it lacks; their records have timing but "
             "no instruction",
             capture->info.path);
    else if (!amdgpu_elf_is_readable && (pc.object != 0 || lookup->query->purpose == ATT_WAVE_START))
        warn(&code->warnings, "NO_CODE",
             "no listing has the code that waves in %s run, so records have timing but no instruction. This build of "
             "Tickscope reads no code objects: %s",
             capture->info.path, listing_hint);
    else if (pc.object == 0 && lookup->query->purpose == ATT_WAVE_START)
        warn(&code->warnings, "NO_CODE",
             "the trace in %s does not say which code object its waves run, so records have timing but no instruction. "
             "Put the process's *_results.db or the one kernel that ran beside it, or %s",
             capture->info.path, listing_hint);
    else if (pc.object == 0 || has_object)
        warn(&code->warnings, "NO_CODE",
             "waves in %s jump to addresses in no known code; records there have no instruction", capture->info.path);
    else
        warn(&code->warnings, "NO_CODE",
             "code object %" PRIu64
             " of the trace in %s is missing, so its records have timing but no instruction. Copy "
             "%s_*_code_object_id_%" PRIu64 ".out there, name its folder with --code-objects, or %s",
             pc.object, capture->info.path, capture->prefix_names_process ? capture->info.process : "*", pc.object,
             listing_hint);
}

static void note_use(struct att_code *code, const char *file)
{
    for (size_t i = 0; i < code->files_used.count; i++)
        if (code->files_used.items[i] == file)
            return;
    code->search.out_of_memory |= !ARRAY_PUSH(&code->files_used, file);
}

static struct att_question question_of(enum att_topic topic, const struct att_query *query)
{
    return (struct att_question){topic, (uint64_t)query->purpose * AMDGPU_ISA_COUNT + query->isa, query->pc};
}

/* NULL unless an instruction starts at the address. */
static const struct amdgpu_function *seek_function(struct att_code *code, const struct att_query *query)
{
    struct lookup lookup = {.code = code, .query = query, .wants_instructions = true};
    if (!look_up(&lookup)) {
        if (query->purpose != ATT_WALK_ON)
            warn_of_missing_code(&lookup);
        return NULL;
    }
    note_use(code, lookup.file);
    if (amdgpu_function_find(lookup.function, query->pc.address) != TKS_NO_INSTRUCTION)
        return lookup.function;
    if (query->purpose != ATT_WALK_ON)
        warn(&code->warnings, "CODE_MISMATCH",
             "waves run an instruction at 0x%" PRIx64 ", and %s has none that starts there", query->pc.address,
             lookup.file);
    return NULL;
}

struct att_place att_code_find(struct att_code *code, const struct att_query *query)
{
    struct att_answer answer = {.question = question_of(ATT_ASKS_FUNCTION, query)};
    lock_and_prepare(code);
    if (!att_recall(code, &answer))
        answer.function = seek_function(code, query);
    if (answer.function)
        att_record(code, &answer);
    unlock(code);
    uint32_t index = answer.function ? amdgpu_function_find(answer.function, query->pc.address) : TKS_NO_INSTRUCTION;
    return index == TKS_NO_INSTRUCTION ? (struct att_place){0} : (struct att_place){answer.function, index};
}

/* NULL if nothing names the kernel. */
static const char *seek_kernel_name(struct att_code *code, const struct att_query *query)
{
    struct lookup lookup = {.code = code, .query = query};
    const char *symbol = look_up(&lookup) ? lookup.symbol : NULL;
    if (!symbol && code->search.results)
        symbol = att_results_kernel(code->search.results, query->pc.object, query->pc.address);
    if (!symbol || !symbol[0])
        return NULL;
    const char *name = amdgpu_program_demangle(&code->search.library->program, symbol);
    code->search.out_of_memory |= !name;
    return name;
}

static const char *name_by_address(struct att_code *code, struct att_pc pc)
{
    char address[80];
    if (pc.object)
        snprintf(address, sizeof address, "0x%" PRIx64 " in code object %" PRIu64, pc.address, pc.object);
    else
        snprintf(address, sizeof address, "0x%" PRIx64, pc.address);
    return amdgpu_program_text(&code->search.library->program, address);
}

const char *att_code_kernel_name(struct att_code *code, const struct att_query *query)
{
    struct att_answer answer = {.question = question_of(ATT_ASKS_KERNEL_NAME, query)};
    lock_and_prepare(code);
    if (!att_recall(code, &answer))
        answer.kernel_name = seek_kernel_name(code, query);
    if (answer.kernel_name)
        att_record(code, &answer);
    const char *name = answer.kernel_name ? answer.kernel_name : name_by_address(code, query->pc);
    unlock(code);
    return name;
}

/* Its id is 0 if there is none. */
static struct att_load seek_load(struct att_code *code, uint64_t address, bool may_guess)
{
    const struct att_results *results = code->search.results;
    const struct att_results_object *listed = results ? att_results_object_at(results, address) : NULL;
    if (listed)
        return (struct att_load){listed->id, listed->load_delta,
                                 listed->load_base - listed->load_delta + listed->load_size, .from_start = true,
                                 .from_results = true};
    struct att_load load;
    bool is_contained = att_capture_contained(code->search.capture) != NULL;
    if (is_contained && att_container_find_load(&code->search, address, &load, &code->warnings))
        return load;
    if (may_guess && att_guess_load(&code->search, address, &load, &code->warnings))
        return load;
    return (struct att_load){0};
}

bool att_code_find_load(struct att_code *code, uint64_t address, bool may_guess, struct att_load *load)
{
    struct att_answer answer = {.question = {ATT_ASKS_LOAD, may_guess, {0, address}}};
    lock_and_prepare(code);
    if (!att_recall(code, &answer))
        answer.load = seek_load(code, address, may_guess);
    if (answer.load.id)
        att_record(code, &answer);
    code->load_guessed |= answer.load.guessed;
    unlock(code);
    *load = answer.load;
    return load->id != 0;
}

static const struct amdgpu_chip *seek_chip(struct att_code *code, enum amdgpu_isa isa)
{
    struct att_search *search = &code->search;
    const struct amdgpu_chip *chip =
        search->library->disassembler.chip ? search->library->disassembler.chip : code->chip;
    const struct att_results_agent *agent =
        search->results ? att_results_agent(search->results, search->capture->info.agent) : NULL;
    if (!chip && agent)
        chip = amdgpu_chip_by_name(agent->name);
    const struct att_container_stream *contained = att_capture_contained(search->capture);
    if (!chip && contained)
        chip = contained->chip;
    const att_candidates *candidates = chip ? NULL : att_search_candidates(&code->search, 0, AMDGPU_ISA_UNKNOWN);
    for (size_t i = 0; !chip && candidates && i < candidates->count && candidates->items[i].is_expected; i++) {
        const struct amdgpu_object *object = att_library_object(search->library, candidates->items[i].input, NULL);
        chip = object && object->chip && (!isa || object->chip->isa == isa) ? object->chip : NULL;
    }
    return chip;
}

const char *att_code_chip_name(struct att_code *code, enum amdgpu_isa isa)
{
    lock_and_prepare(code);
    const struct att_answers *answers = code->search.capture->answers;
    const struct amdgpu_chip *chip = answers ? answers->chip : seek_chip(code, isa);
    if (code->record)
        code->record->chip = chip;
    unlock(code);
    return chip ? chip->name : "";
}

uint64_t att_code_gpu_node(struct att_code *code)
{
    lock_and_prepare(code);
    const struct att_search *search = &code->search;
    const struct att_results_agent *agent =
        search->results ? att_results_agent(search->results, search->capture->info.agent) : NULL;
    uint64_t node = agent ? agent->node : 0;
    if (search->capture->answers)
        node = search->capture->answers->gpu_node;
    if (code->record)
        code->record->gpu_node = node;
    unlock(code);
    return node;
}

void att_code_free(struct att_code *code)
{
    att_search_free(&code->search);
    warnings_free(&code->warnings);
    free(code->files_used.items);
    map_free(&code->recorded);
}
