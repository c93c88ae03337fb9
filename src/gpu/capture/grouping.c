#include "gpu/capture/grouping.h"

#include "base/map.h"
#include "base/text.h"
#include "gpu/capture/copies.h"
#include "gpu/capture/exported.h"
#include "gpu/capture/rocprofv2.h"
#include "os/folder.h"

#include <inttypes.h>

/* Finds the captures so far that have one key, so that no file is compared with them all. */
struct capture_index {
    struct map chains;
    bool out_of_memory;
};

struct link {
    size_t capture;
    struct link *next;
    struct link *last; /* kept in the first */
};

struct grouping {
    struct att_inventory *inventory;
    struct capture_index by_number, by_folder_name;
    struct map stream_prefixes;
    const struct att_file *first_copy; /* of those that are left out */
    size_t copy_count;
};

static void leave_out_copies(struct grouping *grouping, const struct att_file *files, size_t count)
{
    if (grouping->copy_count == 0)
        grouping->first_copy = files;
    grouping->copy_count += count;
}

static void warn_of_copies(const struct grouping *grouping)
{
    const struct att_file *first = grouping->first_copy;
    struct warnings *warnings = &grouping->inventory->warnings;
    if (grouping->copy_count == 1)
        warn(warnings, "COPY", "%s is a copy of %s, and is left out", first->input.name, first->copy_of);
    else if (grouping->copy_count > 1)
        warn(warnings, "COPY", "%zu files are copies of others, and are left out. For one, %s is a copy of %s",
             grouping->copy_count, first->input.name, first->copy_of);
}

static void index_add(struct capture_index *index, const void *key, size_t key_size, size_t capture)
{
    struct map_entry *entry = map_put(&index->chains, key, key_size);
    struct link *link =
        entry ? arena_copy(&index->chains.keys, &(struct link){.capture = capture}, sizeof *link) : NULL;
    index->out_of_memory |= !link;
    if (!link)
        return;
    struct link *first = entry->value ? entry->value : link;
    if (first->last)
        first->last->next = link;
    first->last = link;
    entry->value = first;
}

static const struct link *first_numbered(const struct grouping *grouping, uint64_t agent, uint64_t number)
{
    return map_get(&grouping->by_number.chains, (uint64_t[]){agent, number}, 2 * sizeof(uint64_t));
}

static bool add_capture(struct grouping *grouping, struct att_capture capture)
{
    uint64_t key[] = {capture.info.agent, capture.info.number};
    capture.serial = grouping->inventory->captures.count;
    if (!ARRAY_PUSH(&grouping->inventory->captures, capture))
        return false;
    index_add(&grouping->by_number, key, sizeof key, grouping->inventory->captures.count - 1);
    return true;
}

int att_compare_dispatches(const struct att_file *a, const struct att_file *b)
{
    int order = strcmp(a->folder, b->folder);
    order = order ? order : strcmp(a->prefix, b->prefix);
    order = order ? order : strncmp(a->name.tag, b->name.tag, MIN(a->name.tag_length, b->name.tag_length));
    order = order ? order : COMPARE(a->name.tag_length, b->name.tag_length);
    order = order ? order : COMPARE(a->name.agent, b->name.agent);
    return order ? order : COMPARE(a->name.dispatch, b->name.dispatch);
}

static int by_dispatch_then_engine(const void *left, const void *right)
{
    const struct att_file *a = left, *b = right;
    int order = att_compare_dispatches(a, b);
    order = order ? order : COMPARE(a->name.engine, b->name.engine);
    order = order ? order : COMPARE(a->name.kind, b->name.kind);
    order = order ? order : COMPARE(a->name.sequence, b->name.sequence);
    return order ? order : strcmp(a->input.name, b->input.name);
}

static struct att_capture new_capture(tks_gpu_form form, const char *path, const struct att_name *name,
                                      const char *process)
{
    bool synthetic = strstr(process, "synthetic") != NULL;
    return (struct att_capture){.info = {.number = name->dispatch,
                                         .agent = name->agent,
                                         .process = process,
                                         .path = path,
                                         .form = form,
                                         .synthetic = synthetic},
                                .prefix_names_process = name->prefix_names_process};
}

static bool are_of_one_dispatch(const struct att_file *a, const struct att_file *b)
{
    return att_compare_dispatches(a, b) == 0;
}

static bool are_in_one_folder(const struct att_file *a, const struct att_file *b)
{
    return a->folder == b->folder;
}

static bool are_one_file(const struct att_file *a, const struct att_file *b)
{
    return a == b;
}

static bool sort_and_mark_copies(struct att_inventory *inventory)
{
    ARRAY_SORT(&inventory->streams, by_dispatch_then_engine);
    ARRAY_SORT(&inventory->decoded_parts, by_dispatch_then_engine);
    return att_mark_copies(&inventory->streams, are_of_one_dispatch, &inventory->warnings) &&
           att_mark_copies(&inventory->decoded_parts, are_in_one_folder, &inventory->warnings) &&
           att_mark_copies(&inventory->stats, are_one_file, &inventory->warnings);
}

static bool group_streams(struct grouping *grouping)
{
    struct att_inventory *inventory = grouping->inventory;
    for (size_t i = 0; i < inventory->streams.count; i++) {
        const struct att_file *file = &inventory->streams.items[i];
        if (file->copy_of) {
            leave_out_copies(grouping, file, 1);
            continue;
        }
        struct map_entry *prefix = map_put(&grouping->stream_prefixes, file->prefix, strlen(file->prefix));
        if (!prefix)
            return false;
        prefix->value = grouping;
        if ((i == 0 || att_compare_dispatches(file - 1, file) != 0) &&
            !add_capture(grouping, new_capture(TKS_GPU_RAW, file->folder, &file->name, file->prefix)))
            return false;
        struct att_capture *capture = ARRAY_LAST(&inventory->captures);
        if (!ARRAY_PUSH(&capture->engines, (struct att_engine){(unsigned)file->name.engine, file, 1, 0, 0}))
            return false;
        capture->info.bytes += file->size;
    }
    return true;
}

/* The capture that a ui_output folder or stats CSV in `folder` is another form of: the nearest one with its agent and
 * dispatch that has no such listing yet. */
static struct att_capture *find_twin(struct grouping *grouping, const struct att_name *name, const char *folder,
                                     enum att_own_listing listing)
{
    struct att_inventory *inventory = grouping->inventory;
    struct att_capture *twin = NULL;
    for (const struct link *link = first_numbered(grouping, name->agent, name->dispatch); link && name->dispatch;
         link = link->next) {
        struct att_capture *capture = &inventory->captures.items[link->capture];
        if (listing == ATT_OWN_CODE_JSON ? capture->decoded_folder : capture->own_listings[listing].name)
            continue;
        if (att_folders_are_nested(capture->info.path, folder))
            return capture;
        twin = twin ? twin : capture;
    }
    return twin;
}

/* Beside what it was made from, an export would count twice. */
static bool has_origin(const struct grouping *grouping, const tks_gpu_dispatch *exported)
{
    const struct att_inventory *inventory = grouping->inventory;
    for (const struct link *link = first_numbered(grouping, exported->agent, exported->number); link; link = link->next)
        if (inventory->captures.items[link->capture].info.bytes == exported->bytes)
            return true;
    return false;
}

/* Beside its streams, NAME_ui is only another form of them, so nothing is lost with it. */
static void leave_out_rocprofv2(struct grouping *grouping, const char *folder, const char *folder_name)
{
    struct att_inventory *inventory = grouping->inventory;
    if (!inventory->rocprofv2_folder)
        inventory->rocprofv2_folder = folder;
    bool has_streams = text_ends_any_case(folder_name, "_ui") &&
                       map_get(&grouping->stream_prefixes, folder_name, strlen(folder_name) - strlen("_ui"));
    if (!has_streams)
        warn(&inventory->warnings, "NOT_A_TRACE", "%s is " ATT_ROCPROFV2_OUTPUT, folder);
}

/* Takes the folder only if it is an export, or with `exports` false only if it is none. */
static bool add_decoded_folder(struct grouping *grouping, const struct att_file *files, size_t count, bool exports)
{
    struct att_inventory *inventory = grouping->inventory;
    const char *folder = files->folder, *resolved = path_resolve(&inventory->arena, folder);
    const char *folder_name = path_name(resolved ? resolved : folder), *parent = path_parent(&inventory->arena, folder);
    struct att_name name = {0};
    att_parse_decoded_name(folder_name, &name);
    struct att_capture capture = new_capture(TKS_GPU_DECODED, folder, &name, "");
    capture.files = files;
    capture.file_count = count;
    const struct att_file *code = att_capture_part(&capture, ATT_CODE_JSON);
    /* Other programs write a code.json or a filenames.json too. */
    if (!att_capture_part(&capture, ATT_WAVE_JSON) && !(code && att_capture_part(&capture, ATT_FILENAMES_JSON)) &&
        !text_starts(folder_name, "ui_output"))
        return true;
    const char *marker;
    if (!att_exported_find(folder, &inventory->arena, &marker))
        return false;
    if (marker && exports)
        att_exported_read(marker, &capture.info, &inventory->warnings);
    if ((marker != NULL) != exports || (exports && has_origin(grouping, &capture.info)))
        return true;
    if (att_rocprofv2_wrote_folder(&capture, folder_name)) {
        leave_out_rocprofv2(grouping, folder, folder_name);
        return true;
    }
    capture.info.bytes = 0;
    for (size_t i = 0; i < count; i++)
        capture.info.bytes += files[i].size;
    struct att_capture *twin = parent && !exports ? find_twin(grouping, &name, parent, ATT_OWN_CODE_JSON) : NULL;
    if (!twin && files->copy_of) {
        leave_out_copies(grouping, files, count);
        return true;
    }
    struct att_capture *owner = twin ? twin : &capture;
    owner->decoded_folder = folder;
    if (code)
        owner->own_listings[ATT_OWN_CODE_JSON] = code->input;
    return parent && (twin || add_capture(grouping, capture));
}

static bool group_decoded(struct grouping *grouping, bool exports, bool copies)
{
    struct att_inventory *inventory = grouping->inventory;
    att_files *parts = &inventory->decoded_parts;
    for (size_t first = 0, end = 0; first < parts->count; first = end) {
        while (end < parts->count && parts->items[end].folder == parts->items[first].folder)
            end++;
        bool is_copy = parts->items[first].copy_of != NULL;
        if (is_copy == copies && !add_decoded_folder(grouping, parts->items + first, end - first, exports))
            return false;
    }
    return true;
}

static bool add_totals(struct grouping *grouping, const struct att_file *stats)
{
    struct att_capture capture = new_capture(TKS_GPU_TOTALS, stats->input.name, &stats->name, "");
    capture.info.bytes = stats->size;
    capture.own_listings[ATT_OWN_STATS_CSV] = stats->input;
    return add_capture(grouping, capture);
}

/* "stats_X.csv" lies beside the folder "X". */
static struct att_capture *find_folder_of_stats(struct grouping *grouping, const struct att_file *stats)
{
    struct att_inventory *inventory = grouping->inventory;
    const char *name = path_name(stats->input.name) + strlen("stats_");
    size_t length = strlen(name) - strlen(".csv");
    for (const struct link *link = map_get(&grouping->by_folder_name.chains, name, length); link; link = link->next) {
        struct att_capture *capture = &inventory->captures.items[link->capture];
        if (att_folders_are_nested(capture->decoded_folder, stats->folder) &&
            !capture->own_listings[ATT_OWN_STATS_CSV].name)
            return capture;
    }
    return NULL;
}

static void index_decoded_folders(struct grouping *grouping)
{
    struct att_inventory *inventory = grouping->inventory;
    for (size_t i = 0; i < inventory->captures.count; i++) {
        const char *folder = inventory->captures.items[i].decoded_folder;
        if (folder)
            index_add(&grouping->by_folder_name, path_name(folder), strlen(path_name(folder)), i);
    }
}

static bool group_stats(struct grouping *grouping, bool copies)
{
    struct att_inventory *inventory = grouping->inventory;
    for (size_t i = 0; i < inventory->stats.count; i++) {
        const struct att_file *file = &inventory->stats.items[i];
        if ((file->copy_of != NULL) != copies)
            continue;
        struct att_capture *twin = find_twin(grouping, &file->name, file->folder, ATT_OWN_STATS_CSV);
        twin = twin ? twin : find_folder_of_stats(grouping, file);
        if (twin)
            twin->own_listings[ATT_OWN_STATS_CSV] = file->input;
        else if (file->copy_of)
            leave_out_copies(grouping, file, 1);
        else if (!add_totals(grouping, file))
            return false;
    }
    return true;
}

/* rocprofv3 puts its decoded output above the raw files, which can be outside the path that the user gave. */
static bool find_listings_above(struct arena *arena, struct att_capture *capture)
{
    const char *folder = capture->info.path;
    for (int level = 0; level < 3 && capture->info.number; level++) {
        const char *name = arena_format(arena, "ui_output_agent_%" PRIu64 "_dispatch_%" PRIu64, capture->info.agent,
                                        capture->info.number);
        const char *decoded = name ? path_join(arena, folder, name) : NULL;
        const char *code = decoded ? path_join(arena, decoded, "code.json") : NULL;
        const char *stats = code ? arena_format(arena, "%s/stats_%s.csv", folder, name) : NULL;
        folder = stats ? path_join(arena, folder, "..") : NULL;
        if (!folder)
            return false;
        if (!capture->decoded_folder && path_is_readable(code)) {
            capture->decoded_folder = decoded;
            capture->own_listings[ATT_OWN_CODE_JSON] = input_of_file(code);
        }
        if (!capture->own_listings[ATT_OWN_STATS_CSV].name && path_is_readable(stats))
            capture->own_listings[ATT_OWN_STATS_CSV] = input_of_file(stats);
    }
    return true;
}

static int by_number_then_path(const void *left, const void *right)
{
    const tks_gpu_dispatch *a = left, *b = right;
    int order = COMPARE(a->number, b->number);
    order = order ? order : strcmp(a->path, b->path);
    order = order ? order : strcmp(a->process, b->process);
    return order ? order : COMPARE(a->agent, b->agent);
}

/* Each form looks for its twin among those before it, so the order matters. A folder or CSV that is the same as another
 * comes last, and is no copy after all if a run of its own is still without one. */
static bool group_all_forms(struct grouping *grouping)
{
    if (!sort_and_mark_copies(grouping->inventory) || !group_streams(grouping))
        return false;
    for (int exports = 0; exports <= 1; exports++)
        for (int copies = 0; copies <= 1; copies++)
            if (!group_decoded(grouping, exports, copies))
                return false;
    index_decoded_folders(grouping);
    for (int copies = 0; copies <= 1; copies++)
        if (!group_stats(grouping, copies))
            return false;
    warn_of_copies(grouping);
    return !grouping->by_number.out_of_memory && !grouping->by_folder_name.out_of_memory;
}

bool att_group_files(struct att_inventory *inventory, tks_error *error)
{
    struct grouping grouping = {.inventory = inventory};
    bool ok = group_all_forms(&grouping);
    map_free(&grouping.stream_prefixes);
    map_free(&grouping.by_number.chains);
    map_free(&grouping.by_folder_name.chains);
    for (size_t i = 0; ok && i < inventory->captures.count; i++)
        if (inventory->captures.items[i].info.form == TKS_GPU_RAW)
            ok = find_listings_above(&inventory->arena, &inventory->captures.items[i]);
    ARRAY_SORT(&inventory->captures, by_number_then_path);
    return ok || fail_memory(error);
}
