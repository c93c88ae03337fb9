/* The times that the user marked and their names, kept under a key that comes from the trace's content. */
#include "query/markers.h"

#include "base/text.h"
#include "os/folder.h"
#include "os/input.h"
#include "query/store.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_MARKERS = 10000, MAX_NAME_CHARACTERS = 80, SAMPLE_BYTES = 4096, SAMPLES = 4 };

/* FNV-1a. Stored markers are found by this, so it must never change. */
static uint64_t stable_hash(uint64_t hash, const void *bytes, size_t size)
{
    for (const uint8_t *at = bytes; size > 0; size--)
        hash = (hash ^ *at++) * UINT64_C(0x100000001b3);
    return hash;
}

/* Of the size and a few samples, which in a trace are full of clock values. Reading all of it would take too long. */
static bool hash_file(const char *path, uint64_t *hash, tks_error *error)
{
    struct input_reader reader;
    if (!input_open(&reader, input_of_file(path), error))
        return false;
    uint64_t size = reader.size;
    *hash = stable_hash(UINT64_C(0xcbf29ce484222325), &size, sizeof size);
    uint8_t sample[SAMPLE_BYTES];
    size_t length = (size_t)MIN(size, sizeof sample);
    bool ok = true;
    for (uint64_t i = 0; ok && i < SAMPLES; i++) {
        ok = input_read_exactly(&reader, sample, length, (size - length) * i / (SAMPLES - 1), error);
        if (ok)
            *hash = stable_hash(*hash, sample, length);
    }
    input_close(&reader);
    return ok;
}

/* A sum, so that the files' names and order do not matter. A file that is gone or forbidden counts as 0, as it does
 * for the loader. Any other failure might pass, and markers stored meanwhile would never be found again. */
static bool find_identity(struct model *model, uint64_t *identity, tks_error *error)
{
    pthread_mutex_lock(&model->lock);
    struct model_setup setup = model->setup;
    pthread_mutex_unlock(&model->lock);
    uint64_t sum = setup.part;
    for (size_t i = 0; i < setup.file_count; i++) {
        uint64_t hash = 0;
        if (path_is_readable(setup.files[i]) && !hash_file(setup.files[i], &hash, error))
            return false;
        sum += hash;
    }
    *identity = sum;
    return true;
}

/* False for an entry that is no marker. */
static bool time_of(const json_t *marker, int64_t *time)
{
    const json_t *value = json_object_get(marker, "time");
    *time = (int64_t)bounded_number(number_of_json(value), 0);
    return json_is_number(value);
}

static bool is_at(const json_t *marker, int64_t time)
{
    int64_t stored;
    return time_of(marker, &stored) && stored == time;
}

static void remove_marker(json_t *markers, int64_t time)
{
    for (size_t i = json_array_size(markers); i-- > 0;)
        if (is_at(json_array_get(markers, i), time))
            json_array_remove(markers, i);
}

static bool add_marker(const struct request *request, json_t *markers, int64_t time)
{
    for (size_t i = 0; i < json_array_size(markers); i++)
        if (is_at(json_array_get(markers, i), time))
            return true;
    if (json_array_size(markers) >= MAX_MARKERS)
        return fail(request->error, TKS_ERROR_INPUT, "a trace can have at most %d markers", MAX_MARKERS);
    return json_array_append_new(markers, json_pack("{sI}", "time", (json_int_t)time)) == 0;
}

/* If another viewer has removed the marker meanwhile, it comes back, so that what the user typed is not lost. */
static bool name_marker(const struct request *request, json_t *markers, int64_t time)
{
    const char *name = request_text(request, "name");
    if (text_character_count(name) > MAX_NAME_CHARACTERS)
        return fail(request->error, TKS_ERROR_ARGUMENT, "a marker's name can have at most %d characters",
                    MAX_NAME_CHARACTERS);
    if (!add_marker(request, markers, time))
        return false;
    for (size_t i = 0; i < json_array_size(markers); i++) {
        json_t *marker = json_array_get(markers, i);
        if (!is_at(marker, time))
            continue;
        if (!name[0])
            json_object_del(marker, "name");
        else if (json_object_set_new(marker, "name", json_string(name)) != 0)
            return false;
    }
    return true;
}

static bool change_markers(const struct request *request, json_t *document)
{
    json_t *markers = json_object_get(document, "markers");
    const char *change = request_text(request, "change");
    int64_t time = (int64_t)request_number(request, "time", 0);
    if (text_equal(change, "add"))
        return add_marker(request, markers, time);
    if (text_equal(change, "name"))
        return name_marker(request, markers, time);
    if (!text_equal(change, "remove"))
        return fail(request->error, TKS_ERROR_ARGUMENT, "a change of markers is \"add\", \"name\" or \"remove\"");
    remove_marker(markers, time);
    return true;
}

/* Pairs of time and name. The member is left out if no marker has a name. */
static void write_names(struct json_writer *json, json_t *markers)
{
    bool has_any = false;
    for (size_t i = 0; i < json_array_size(markers); i++) {
        const json_t *marker = json_array_get(markers, i);
        const char *name = json_string_value(json_object_get(marker, "name"));
        int64_t time;
        if (!name || !time_of(marker, &time))
            continue;
        if (!has_any)
            jw_array(json, "names");
        has_any = true;
        jw_array(json, NULL);
        jw_i64(json, NULL, time);
        jw_string(json, NULL, name);
        jw_end_array(json);
    }
    if (has_any)
        jw_end_array(json);
}

static void write_markers(struct json_writer *json, json_t *document)
{
    json_t *markers = json_object_get(document, "markers");
    size_t unreadable = 0;
    jw_array(json, "markers");
    for (size_t i = 0; i < json_array_size(markers); i++) {
        int64_t time;
        if (time_of(json_array_get(markers, i), &time))
            jw_i64(json, NULL, time);
        else
            unreadable++;
    }
    jw_end_array(json);
    jw_u64(json, "unreadable", unreadable);
    write_names(json, markers);
}

static const struct store store = {"markers", JSON_ARRAY, change_markers, write_markers};

struct file_name {
    char text[64];
};

static struct file_name file_name_of(uint64_t identity)
{
    struct file_name name;
    snprintf(name.text, sizeof name.text, "markers/%016" PRIx64 ".json", identity);
    return name;
}

bool query_markers(struct request *request)
{
    bool changes = request_text(request, "change")[0] != '\0';
    if (request->held->identity == 0 && !find_identity(request->model, &request->held->identity, request->error))
        return false;
    uint64_t identity = request->held->identity;
    if (identity == 0 && changes)
        return fail(request->error, TKS_ERROR_IO, "markers cannot be kept: the trace's files cannot be read again");
    struct file_name name = file_name_of(identity);
    jw_string(&request->json, "file", name.text);
    return store_answer(request, &store, name.text, changes);
}

bool markers_may_exist(void)
{
    return store_may_hold("markers");
}

bool markers_visit(struct model *model, marker_fn *visit, void *user, tks_error *error)
{
    uint64_t identity;
    if (!find_identity(model, &identity, error))
        return false;
    json_t *document = store_read(&store, file_name_of(identity).text, error);
    const json_t *markers = json_object_get(document, "markers");
    bool ok = document != NULL;
    for (size_t i = 0; ok && i < json_array_size(markers); i++) {
        const json_t *marker = json_array_get(markers, i);
        int64_t time;
        if (time_of(marker, &time))
            ok = visit(user, time, json_string_value(json_object_get(marker, "name"))) || fail_memory(error);
    }
    json_decref(document);
    return ok;
}
