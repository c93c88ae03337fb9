#include "gpu/read/decoded.h"

#include "base/text.h"
#include "os/folder.h"
#include "text/json_read.h"

struct indexing {
    struct att_capture *capture;
    struct att_decoded *decoded;
    struct arena *arena;
    enum att_file_kind reading;
    struct map present; /* the names of the folder's files */
    size_t listed_waves, missing_waves;
    const char *first_missing;
    bool is_pc_sampling;
    ARRAY(const char *) counters;
    ARRAY(struct att_kernel_name) kernels;
};

static struct att_engine *engine_numbered(struct att_capture *capture, uint64_t number)
{
    for (size_t i = capture->engines.count; i-- > 0;)
        if (capture->engines.items[i].number == number)
            return &capture->engines.items[i];
    return ARRAY_PUSH(&capture->engines, (struct att_engine){.number = (unsigned)number})
               ? ARRAY_LAST(&capture->engines)
               : NULL;
}

static const char *keep_name(struct indexing *indexing, const char *text)
{
    char *name = arena_string(indexing->arena, text);
    if (name)
        text_clean(name, strlen(name));
    return name;
}

static bool take_filenames(struct indexing *indexing, const struct json_item *item)
{
    if (item->kind == JSON_IS_INTEGER && json_at(item, "gfxip") && item->integer >= 9 && item->integer <= 12)
        indexing->decoded->isa = (enum amdgpu_isa)(AMDGPU_GFX9 + item->integer - 9);
    if (item->kind == JSON_IS_BOOL && json_at(item, "pc_sampling"))
        indexing->is_pc_sampling = item->integer;
    if (item->kind != JSON_IS_STRING)
        return true;
    if (json_at(item, "counter_names/*")) {
        const char *name = keep_name(indexing, item->text);
        return name && ARRAY_PUSH(&indexing->counters, name);
    }
    if (!json_at(item, "wave_filenames/*/*/*/*/*"))
        return true;
    indexing->listed_waves++;
    if (map_get(&indexing->present, item->text, strlen(item->text)) || indexing->missing_waves++ > 0)
        return true;
    indexing->first_missing = arena_string(indexing->arena, item->text);
    return indexing->first_missing != NULL;
}

/* occupancy.json and realtime.json hold all engines. Each engine notes where its rows are, to read only those. */
static enum json_verdict visit(void *user, const struct json_item *item, tks_error *error)
{
    struct indexing *indexing = user;
    const char *key = item->depth ? item->path[item->depth - 1].key : "";
    bool is_realtime = indexing->reading == ATT_REALTIME_JSON, ok = true;
    uint64_t number;
    if (indexing->reading == ATT_FILENAMES_JSON) {
        ok = take_filenames(indexing, item);
    } else if (item->kind == JSON_IS_ARRAY && item->depth == 1 &&
               text_to_u64(key + (text_starts(key, "SE") ? 2 : 0), &number) && number <= ATT_MAX_ENGINE) {
        struct att_engine *engine = engine_numbered(indexing->capture, number);
        if (engine) {
            *(is_realtime ? &engine->realtime_offset : &engine->occupancy_offset) = item->offset;
            return JSON_SKIP;
        }
        ok = false;
    } else if (item->kind == JSON_IS_INTEGER && json_at(item, "metadata/frequency")) {
        indexing->decoded->realtime_hz = (uint64_t)item->integer;
    } else if (item->kind == JSON_IS_STRING && json_at(item, "dispatches/*") && text_to_u64(key, &number)) {
        const char *name = keep_name(indexing, item->text);
        ok = name && ARRAY_PUSH(&indexing->kernels, (struct att_kernel_name){number, name});
    }
    if (ok)
        return JSON_GO_ON;
    fail_memory(error);
    return JSON_FAILED;
}

static bool read_part(struct indexing *indexing, enum att_file_kind kind)
{
    const struct att_file *file = att_capture_part(indexing->capture, kind);
    tks_error error;
    indexing->reading = kind;
    if (!file || json_read(file->input, 0, visit, indexing, &error))
        return true;
    warn(&indexing->capture->warnings, error.status == TKS_ERROR_IO ? "UNREADABLE" : "DAMAGED", "%s", error.message);
    return error.status != TKS_ERROR_MEMORY;
}

/* The folder's files are sorted by engine, with the shared ones first. */
static bool assign_files(struct indexing *indexing)
{
    struct att_capture *capture = indexing->capture;
    for (const struct att_file *file = capture->files; file < capture->files + capture->file_count; file++) {
        if (file->name.kind < ATT_WAVE_JSON)
            continue;
        const char *name = path_name(file->input.name);
        struct att_engine *engine = engine_numbered(capture, file->name.engine);
        struct map_entry *entry = map_put(&indexing->present, name, strlen(name));
        if (!engine || !entry)
            return false;
        entry->value = indexing;
        engine->files = engine->files ? engine->files : file;
        engine->file_count++;
    }
    return true;
}

static int by_number(const void *a, const void *b)
{
    return COMPARE(((const struct att_engine *)a)->number, ((const struct att_engine *)b)->number);
}

static int by_kernel_number(const void *a, const void *b)
{
    return COMPARE(((const struct att_kernel_name *)a)->number, ((const struct att_kernel_name *)b)->number);
}

static void judge_waves(const struct indexing *indexing)
{
    struct att_capture *capture = indexing->capture;
    bool has_waves = att_capture_part(capture, ATT_WAVE_JSON) != NULL;
    bool says_empty =
        att_capture_part(capture, ATT_FILENAMES_JSON) && !indexing->listed_waves && !indexing->is_pc_sampling;
    bool has_listing = capture->own_listings[ATT_OWN_CODE_JSON].name || capture->own_listings[ATT_OWN_STATS_CSV].name;
    if (!has_waves && !says_empty && has_listing) {
        capture->info.form = TKS_GPU_TOTALS;
        capture->engines.count = 0;
    }
    if (indexing->missing_waves > 0)
        warn(&capture->warnings, "CUT", "%s lacks %zu of its %zu wave files, such as %s; %s", capture->info.path,
             indexing->missing_waves, indexing->listed_waves, indexing->first_missing,
             capture->info.form == TKS_GPU_TOTALS ? "only the totals of its listing are left"
                                                  : "their cycles are not counted");
}

static bool index_folder(struct indexing *indexing)
{
    static const enum att_file_kind shared_parts[] = {ATT_FILENAMES_JSON, ATT_OCCUPANCY_JSON, ATT_REALTIME_JSON};
    if (!assign_files(indexing))
        return false;
    for (size_t i = 0; i < COUNT_OF(shared_parts); i++)
        if (!read_part(indexing, shared_parts[i]))
            return false;
    ARRAY_SORT(&indexing->capture->engines, by_number);
    ARRAY_SORT(&indexing->kernels, by_kernel_number);
    judge_waves(indexing);

    struct att_decoded *decoded = indexing->decoded;
    decoded->counter_name_count = indexing->counters.count;
    decoded->kernel_name_count = indexing->kernels.count;
    decoded->counter_names =
        arena_copy(indexing->arena, indexing->counters.items, indexing->counters.count * sizeof(char *));
    decoded->kernel_names =
        arena_copy(indexing->arena, indexing->kernels.items, indexing->kernels.count * sizeof *indexing->kernels.items);
    return decoded->counter_names && decoded->kernel_names;
}

bool att_decoded_index(struct att_capture *capture, struct arena *arena)
{
    capture->decoded = arena_alloc(arena, sizeof *capture->decoded);
    if (!capture->decoded)
        return false;
    struct indexing indexing = {.capture = capture, .decoded = capture->decoded, .arena = arena};
    bool ok = index_folder(&indexing);
    map_free(&indexing.present);
    free(indexing.counters.items);
    free(indexing.kernels.items);
    return ok;
}

bool att_decoded_counter_names(const struct att_capture *capture, struct arena *arena, const char **names, size_t most)
{
    if (!capture->decoded_folder)
        return true;
    const char *path = path_join(arena, capture->decoded_folder, "filenames.json");
    if (!path)
        return false;
    struct att_decoded unused = {0};
    struct indexing indexing = {.decoded = &unused, .arena = arena, .reading = ATT_FILENAMES_JSON};
    tks_error error;
    /* The streams need nothing from the folder, so without a usable file the counters just stay nameless. */
    bool ok = json_read(input_of_file(path), 0, visit, &indexing, &error) || error.status != TKS_ERROR_MEMORY;
    for (size_t i = 0; i < MIN(indexing.counters.count, most); i++)
        names[i] = indexing.counters.items[i];
    free(indexing.counters.items);
    return ok;
}
