/* The times that the user marked, kept under a key that comes from the trace's content. */
#include "base/text.h"
#include "os/folder.h"
#include "os/input.h"
#include "query/store.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_MARKERS = 10000, SAMPLE_BYTES = 4096, SAMPLES = 4 };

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
static bool find_identity(struct request *request)
{
    pthread_mutex_lock(&request->model->lock);
    struct model_setup setup = request->model->setup;
    pthread_mutex_unlock(&request->model->lock);
    uint64_t sum = setup.part;
    for (size_t i = 0; i < setup.file_count; i++) {
        uint64_t hash = 0;
        if (path_is_readable(setup.files[i]) && !hash_file(setup.files[i], &hash, request->error))
            return false;
        sum += hash;
    }
    request->held->identity = sum;
    return true;
}

/* False for an entry that is no marker. */
static bool time_of(const json_t *marker, int64_t *time)
{
    const json_t *value = json_object_get(marker, "time");
    *time = (int64_t)bounded_number(number_of_json(value), 0);
    return json_is_number(value);
}

static bool change_markers(const struct request *request, json_t *markers)
{
    int64_t time = (int64_t)request_number(request, "time", 0);
    bool adds = text_equal(request_text(request, "change"), "add");
    for (size_t i = json_array_size(markers); i-- > 0;) {
        int64_t stored;
        if (!time_of(json_array_get(markers, i), &stored) || stored != time)
            continue;
        if (adds)
            return true;
        json_array_remove(markers, i);
    }
    if (adds && json_array_size(markers) >= MAX_MARKERS)
        return fail(request->error, TKS_ERROR_INPUT, "a trace can have at most %d markers", MAX_MARKERS);
    return !adds || json_array_append_new(markers, json_pack("{sI}", "time", (json_int_t)time)) == 0;
}

static void write_markers(struct json_writer *json, json_t *markers)
{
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
}

bool query_markers(struct request *request)
{
    static const struct store store = {"markers", JSON_ARRAY, change_markers, write_markers};
    bool changes = request_text(request, "change")[0] != '\0';
    if (request->held->identity == 0 && !find_identity(request))
        return false;
    uint64_t identity = request->held->identity;
    if (identity == 0 && changes)
        return fail(request->error, TKS_ERROR_IO, "markers cannot be kept: the trace's files cannot be read again");
    char name[64];
    snprintf(name, sizeof name, "markers/%016" PRIx64 ".json", identity);
    jw_string(&request->json, "file", name);
    return store_answer(request, &store, name, changes);
}
