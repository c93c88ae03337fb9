#include "gpu/capture/candidates.h"

#include "base/text.h"
#include "gpu/capture/listing_read.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { MAX_RESULTS_TRIED = 64 };

/* A folder can hold the files of thousands of processes, so each dispatch looks only at some groups of them. */
enum group_key { RESULTS_BY_PREFIX, USER_OBJECTS, OBJECTS_BY_PREFIX, OBJECTS_BY_FOLDER, UNATTRIBUTED_BY_FOLDER };
_Static_assert((int)UNATTRIBUTED_BY_FOLDER < ATT_FILE_GROUP_KEYS, "the library has a map for each");

static bool add_to_group(struct att_library *library, enum group_key by, const char *key, const struct att_file *file)
{
    struct map *groups = &library->file_groups[by];
    struct map_entry *entry = map_put(groups, key, strlen(key));
    if (entry && !entry->value)
        entry->value = arena_alloc(&groups->keys, sizeof(att_file_group));
    return entry && entry->value && ARRAY_PUSH((att_file_group *)entry->value, file);
}

static bool group_files(struct att_library *library)
{
    const att_files *results = &library->inventory->results, *objects = &library->inventory->objects;
    bool ok = true;
    for (size_t i = 0; ok && i < results->count; i++)
        ok = add_to_group(library, RESULTS_BY_PREFIX, results->items[i].prefix, &results->items[i]);
    for (size_t i = 0; ok && i < objects->count; i++) {
        const struct att_file *file = &objects->items[i];
        if (file->named_by_user)
            ok = add_to_group(library, USER_OBJECTS, "", file);
        else
            ok = add_to_group(library, OBJECTS_BY_FOLDER, file->folder, file) &&
                 (file->name.prefix_names_process ? add_to_group(library, OBJECTS_BY_PREFIX, file->prefix, file)
                                                  : add_to_group(library, UNATTRIBUTED_BY_FOLDER, file->folder, file));
    }
    return ok;
}

static att_file_group group_of(struct att_search *search, enum group_key by, const char *key)
{
    struct att_library *library = search->library;
    if (!library->files_are_grouped)
        library->grouping_failed = !group_files(library);
    library->files_are_grouped = true;
    search->out_of_memory |= library->grouping_failed;
    const att_file_group *group = map_get(&library->file_groups[by], key, strlen(key));
    return group ? *group : (att_file_group){0};
}

static bool has_own_prefix(const struct att_capture *capture, const struct att_file *file)
{
    return text_equal(file->prefix, capture->info.process);
}

static const struct att_results *read_results(struct att_search *search, const struct att_file *file,
                                              struct warnings *warnings)
{
    tks_error error;
    const struct att_results *results = att_library_results(search->library, file, &error);
    if (!results && error.status == TKS_ERROR_MEMORY)
        search->out_of_memory = true;
    else if (!results)
        warn(warnings, "DAMAGED", "%s; going on without it", error.message);
    else if (results->damage)
        warn(warnings, "DAMAGED", "%s; only its list of code objects is used", results->damage);
    return results;
}

void att_search_find_results(struct att_search *search, struct warnings *warnings)
{
    const struct att_capture *capture = search->capture;
    const att_files *files = &search->library->inventory->results;
    bool has_own = false;
    att_file_group own = group_of(search, RESULTS_BY_PREFIX, capture->info.process);
    for (size_t i = 0; i < own.count && !search->results; i++) {
        const struct att_file *file = own.items[i];
        if (!text_equal(file->folder, capture->info.path))
            continue;
        has_own = true;
        search->results = read_results(search, file, warnings);
        if (search->results && att_results_lacks_agent(search->results, capture->info.agent)) {
            search->results = NULL;
            search->overwritten =
                arena_format(&search->arena, "%s knows no agent %" PRIu64, file->input.name, capture->info.agent);
            search->out_of_memory |= !search->overwritten;
        }
    }
    /* Agent handles are drawn at random for each process, so one that matches identifies it. */
    for (size_t i = 0; i < MIN(files->count, MAX_RESULTS_TRIED) && !has_own && !search->results; i++) {
        const struct att_file *file = &files->items[i];
        bool is_beside = text_equal(file->folder, capture->info.path);
        /* Many other programs write a *_results.json. */
        bool is_worth_telling = is_beside && file->name.kind == ATT_RESULTS_DB;
        struct warnings ignored = {0};
        const struct att_results *results = read_results(search, file, is_worth_telling ? warnings : &ignored);
        warnings_free(&ignored);
        bool is_only_one = is_beside && files->count == 1 && !capture->prefix_names_process;
        if (results && (att_results_agent(results, capture->info.agent) || is_only_one))
            search->results = results;
    }
}

static void read_own_listing(struct att_search *search, struct input input, struct warnings *warnings)
{
    tks_error error;
    if (att_listing_read(&search->own_listing, input, &search->library->program, warnings, &error))
        return;
    search->out_of_memory |= error.status == TKS_ERROR_MEMORY;
    warn(warnings, error.status == TKS_ERROR_IO ? "UNREADABLE" : "DAMAGED", "%s", error.message);
    att_listing_free(&search->own_listing);
}

const struct att_listing *att_search_own_listing(struct att_search *search, struct warnings *warnings)
{
    struct att_listing *listing = &search->own_listing;
    if (search->own_listing_sought)
        return listing;
    search->own_listing_sought = true;
    const struct att_capture *capture = search->capture;
    for (size_t i = 0; i < COUNT_OF(capture->own_listings) && listing->rows.count == 0; i++) {
        att_listing_free(listing);
        if (capture->own_listings[i].name)
            read_own_listing(search, capture->own_listings[i], warnings);
    }
    return listing;
}

void att_search_distrust(struct att_search *search, struct att_candidate *candidate, enum att_trust trust,
                         const char *format, ...)
{
    char reason[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    candidate->trust = trust;
    candidate->reason = arena_string(&search->arena, reason);
    if (!candidate->reason) {
        candidate->reason = "";
        search->out_of_memory = true;
    }
}

enum rank {
    NAMED_ITSELF,
    OWN_NAMED_BY_USER,
    OWN_BESIDE,
    OTHER_NAMED_BY_USER,
    UNATTRIBUTED_BESIDE,
    OWN_NESTED,
    FOREIGN,
};

static enum rank rank_of(const struct att_capture *capture, const struct att_file *file)
{
    bool is_attributed = capture->prefix_names_process && file->name.prefix_names_process;
    bool is_own = is_attributed && has_own_prefix(capture, file);
    if (file->named_itself)
        return NAMED_ITSELF;
    if (file->named_by_user)
        return is_own ? OWN_NAMED_BY_USER : OTHER_NAMED_BY_USER;
    if (text_equal(file->folder, capture->info.path))
        return is_own ? OWN_BESIDE : is_attributed ? FOREIGN : UNATTRIBUTED_BESIDE;
    return is_own && att_folders_are_nested(file->folder, capture->info.path) ? OWN_NESTED : FOREIGN;
}

static void add_file(struct att_search *search, const struct att_file *file, enum rank rank, att_candidates *candidates)
{
    struct att_candidate candidate = {
        .input = file->input, .id = file->name.object_id, .is_expected = rank <= OWN_BESIDE || rank == OWN_NESTED};
    if (rank == FOREIGN)
        att_search_distrust(search, &candidate, ATT_DOUBTED,
                            "%s may be another process's: it is not beside the trace under the prefix \"%s\"",
                            file->input.name, search->capture->info.process);
    else if (rank == OWN_BESIDE && search->overwritten)
        att_search_distrust(search, &candidate, ATT_DOUBTED, "%s may have been overwritten by another process: %s",
                            file->input.name, search->overwritten);
    else if (!candidate.id && !file->named_by_user)
        att_search_distrust(search, &candidate, ATT_DOUBTED, "%s is a guess: its name has no code object id",
                            file->input.name);
    search->out_of_memory |= !ARRAY_PUSH(candidates, candidate);
}

/* The file that the process loaded, which may still be there. */
static void add_original(struct att_search *search, uint64_t id, att_candidates *candidates)
{
    const struct att_results_object *listed = search->results ? att_results_object(search->results, id) : NULL;
    struct att_uri uri;
    att_uri_parse(listed ? listed->uri : "", &uri);
    if (uri.path[0] != '/')
        return;
    const char *path = arena_string(&search->arena, uri.path);
    struct input part = input_of_part(path, input_of_file(path), uri.offset, uri.size ? uri.size : UINT64_MAX);
    struct att_candidate candidate = {.input = part, .id = id, .is_embedded = uri.offset != 0};
    search->out_of_memory |= !path || !ARRAY_PUSH(candidates, candidate);
}

static void add_if_ranked(struct att_search *search, const struct att_file *file, uint64_t id, enum rank rank,
                          att_candidates *candidates)
{
    if ((!id || !file->name.object_id || file->name.object_id == id) && rank_of(search->capture, file) == rank)
        add_file(search, file, rank, candidates);
}

/* The group that holds all files of a rank. */
static att_file_group group_for(struct att_search *search, enum rank rank)
{
    const struct att_capture *capture = search->capture;
    if (rank == OWN_BESIDE || rank == OWN_NESTED)
        return group_of(search, OBJECTS_BY_PREFIX, capture->info.process);
    if (rank == UNATTRIBUTED_BESIDE)
        return group_of(search, capture->prefix_names_process ? UNATTRIBUTED_BY_FOLDER : OBJECTS_BY_FOLDER,
                        capture->info.path);
    return group_of(search, USER_OBJECTS, "");
}

/* Id 0 is asked for to guess where the only kernel was loaded, which a container with loads leaves no room for. */
static void add_contained(struct att_search *search, const struct att_container *container, uint64_t id,
                          att_candidates *candidates)
{
    if (id == 0 && container->objects.count == 1 && container->loads.count == 0)
        id = 1;
    if (id == 0 || id > container->objects.count)
        return;
    struct att_candidate candidate = {.input = container->objects.items[id - 1], .id = id, .is_expected = true};
    search->out_of_memory |= !ARRAY_PUSH(candidates, candidate);
}

static void list_candidates(struct att_search *search, uint64_t id, att_candidates *candidates)
{
    const struct att_container_stream *contained = att_capture_contained(search->capture);
    if (contained) {
        add_contained(search, contained->container, id, candidates);
        /* No file outside a container is its code. */
        candidates->has_foreign = true;
        return;
    }
    for (enum rank rank = 0; rank < FOREIGN; rank++) {
        att_file_group group = group_for(search, rank);
        for (size_t i = 0; i < group.count; i++)
            add_if_ranked(search, group.items[i], id, rank, candidates);
    }
    add_original(search, id, candidates);
}

/* Trust depends on the family, and a stray file can give a dispatch two. */
att_candidates *att_search_candidates(struct att_search *search, uint64_t id, enum amdgpu_isa isa)
{
    uint64_t key[] = {id, isa};
    struct map_entry *entry = map_put(&search->candidates, key, sizeof key);
    if (entry && entry->value)
        return entry->value;
    att_candidates *candidates = entry ? arena_alloc(&search->arena, sizeof *candidates) : NULL;
    if (!candidates) {
        search->out_of_memory = true;
        return NULL;
    }
    entry->value = candidates;
    list_candidates(search, id, candidates);
    return candidates;
}

void att_search_add_foreign(struct att_search *search, uint64_t id, att_candidates *candidates)
{
    const att_files *files = &search->library->inventory->objects;
    for (size_t i = 0; i < files->count && !candidates->has_foreign; i++)
        add_if_ranked(search, &files->items[i], id, FOREIGN, candidates);
    candidates->has_foreign = true;
}

static void check_size(struct att_search *search, struct att_candidate *candidate, const char *what, uint64_t actual,
                       uint64_t expected, const char *witness)
{
    if (expected == 0 || actual == expected || candidate->trust > ATT_DOUBTED)
        return;
    bool is_last_resort = candidate->trust == ATT_TRUSTED && candidate->id && !candidate->is_embedded;
    att_search_distrust(search, candidate, is_last_resort ? ATT_WRONG_SIZE : ATT_REJECTED,
                        "%s is not the code object that ran: it %s %" PRIu64 " bytes, and %s says %" PRIu64,
                        candidate->input.name, what, actual, witness, expected);
}

void att_search_inspect(struct att_search *search, struct att_candidate *candidate, uint64_t id, enum amdgpu_isa isa,
                        const struct att_load *load)
{
    if (candidate->inspected)
        return;
    candidate->inspected = true;
    tks_error error;
    const struct amdgpu_object *object = candidate->object =
        att_library_object(search->library, candidate->input, &error);
    if (!object) {
        search->out_of_memory |= error.status == TKS_ERROR_MEMORY;
        att_search_distrust(search, candidate, ATT_REJECTED, "%s", error.message);
        return;
    }
    /* That is worth telling only if no listing has the code. */
    if (object->is_opaque) {
        candidate->trust = ATT_REJECTED;
        candidate->reason = NULL;
        return;
    }
    const struct amdgpu_chip *chip =
        search->library->disassembler.chip ? search->library->disassembler.chip : object->chip;
    if (chip && isa && chip->isa != isa)
        att_search_distrust(search, candidate, ATT_REJECTED, "%s is code for %s, but the trace is from a %s GPU",
                            candidate->input.name, chip->name, amdgpu_isa_name(isa));
    /* A loader may state whole pages. */
    bool is_rounded_up =
        load && load->size % AMDGPU_PAGE_BYTES == 0 && load->size - object->memory_size < AMDGPU_PAGE_BYTES;
    if (load && !load->guessed && !is_rounded_up)
        check_size(search, candidate, "loads as", object->memory_size, load->size,
                   load->from_results ? "the results file" : "the trace");

    const struct att_results_object *listed = search->results ? att_results_object(search->results, id) : NULL;
    if (listed && load && load->address != listed->load_delta) {
        if (candidate->trust == ATT_TRUSTED)
            att_search_distrust(search, candidate, ATT_DOUBTED,
                                "%s may be from another run: the results file and the trace disagree on where it was "
                                "loaded",
                                candidate->input.name);
    } else if (listed && candidate->is_expected) {
        struct att_uri uri;
        att_uri_parse(listed->uri, &uri);
        check_size(search, candidate, "has", object->image.size, uri.size, "the results file");
    }
}

void att_search_free(struct att_search *search)
{
    for (size_t i = 0; i < search->candidates.capacity; i++) {
        att_candidates *candidates = search->candidates.entries[i].value;
        if (candidates)
            free(candidates->items);
    }
    map_free(&search->candidates);
    att_listing_free(&search->own_listing);
    arena_free(&search->arena);
}
