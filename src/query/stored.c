/* What the user stores: markers for each trace, and one palette. docs/viewer.md has the formats.
 *
 * A change is a request to add or remove one thing, applied to the file as it is now under a lock, so viewers that are
 * open at once lose nothing of each other's. Members that we do not know are kept. */
#include "base/atomic_file.h"
#include "base/folder.h"
#include "base/text.h"
#include "base/window.h"
#include "query/session.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1, MAX_FILE_BYTES = 16 << 20, MAX_MARKERS = 10000, SAMPLE_BYTES = 4096, SAMPLES = 4 };

/* FNV-1a. Stored markers are found by this, so it must never change. */
static uint64_t stable_hash(uint64_t hash, const void *bytes, size_t size)
{
    for (const uint8_t *at = bytes; size > 0; size--)
        hash = (hash ^ *at++) * UINT64_C(0x100000001b3);
    return hash;
}

/* Of the size and a few samples, which in a trace are full of clock values. Reading all of it would take too long. */
static uint64_t file_identity(const char *path)
{
    uint64_t size;
    int descriptor = file_open_regular(path, &size, NULL);
    if (descriptor < 0)
        return 0;
    uint64_t hash = stable_hash(UINT64_C(0xcbf29ce484222325), &size, sizeof size);
    for (uint64_t i = 0; i < SAMPLES; i++) {
        uint8_t sample[SAMPLE_BYTES];
        uint64_t offset = (size - MIN(size, SAMPLE_BYTES)) * i / (SAMPLES - 1);
        hash = stable_hash(hash, sample, file_read_at(descriptor, sample, sizeof sample, offset));
    }
    close(descriptor);
    return hash;
}

/* A sum, so that the files' names and order do not matter. */
static uint64_t view_identity(struct request *request)
{
    struct query_session *session = request->session;
    const struct model_setup *setup = &request->model->setup;
    if (session->identity == 0)
        for (size_t i = 0; i < setup->file_count; i++)
            session->identity += file_identity(setup->files[i]);
    return session->identity;
}

static const char *store_folder(struct arena *arena)
{
    const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    if (data && data[0] == '/')
        return path_join(arena, data, "tickscope");
    return home && home[0] ? path_join(arena, home, ".local/share/tickscope") : NULL;
}

/* A file that is absent is empty. One that we cannot read is never overwritten. */
static json_t *read_document(const char *path, const char *member, json_type type, tks_error *error)
{
    if (access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR))
        return json_pack("{siso}", "version", FORMAT_VERSION, member,
                         type == JSON_ARRAY ? json_array() : json_object());
    size_t length;
    char *text = file_read_text(path, MAX_FILE_BYTES, &length, error);
    if (!text)
        return NULL;
    json_t *document = json_loadb(text, length, 0, NULL);
    free(text);
    double version = json_number_value(json_object_get(document, "version"));
    const json_t *content = json_object_get(document, member);
    if (version == FORMAT_VERSION && content && json_typeof(content) == type)
        return document;
    json_decref(document);
    fail(error, TKS_ERROR_INPUT,
         version > FORMAT_VERSION ? "%s is from a later release of Tickscope, and is left as it is"
                                  : "%s is damaged, and is left as it is: mend or remove it",
         path);
    return NULL;
}

static int write_piece(const char *bytes, size_t size, void *out)
{
    out_bytes(out, bytes, size);
    return 0;
}

static bool write_document(const char *path, const json_t *document, tks_error *error)
{
    struct atomic_file file;
    if (!atomic_file_open(&file, path, error))
        return false;
    file.out.failed |= json_dump_callback(document, write_piece, &file.out, JSON_INDENT(2)) != 0;
    out_char(&file.out, '\n');
    return atomic_file_commit(&file, true, error);
}

/* Returns the descriptor whose closing ends the lock, or -1. */
static int lock_folder(struct arena *arena, const char *folder, tks_error *error)
{
    const char *path = path_join(arena, folder, ".lock");
    if (path ? !folder_create(folder, error) : !fail_memory(error))
        return -1;
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0)
        fail_errno(error, "write", path);
    else /* where the file system has no locks, the write is still whole */
        fcntl(descriptor, F_SETLKW, &(struct flock){.l_type = F_WRLCK});
    return descriptor;
}

struct store {
    const char *member;
    json_type type;
    bool (*change)(const struct request *request, json_t *content);
    void (*write)(struct json_writer *json, json_t *content);
};

static bool use_store(struct request *request, const struct store *store, const char *name, bool changes)
{
    struct arena arena = {0};
    const char *root = store_folder(&arena), *path = root ? path_join(&arena, root, name) : NULL;
    const char *folder = path ? path_parent(&arena, path) : NULL;
    int lock = folder && changes ? lock_folder(&arena, folder, request->error) : -1;
    if (!folder)
        fail(request->error, TKS_ERROR_IO, "there is no place to keep %s: HOME is not set", store->member);
    json_t *document =
        folder && (lock >= 0 || !changes) ? read_document(path, store->member, store->type, request->error) : NULL;
    json_t *content = json_object_get(document, store->member);
    bool ok =
        content && (!changes || (store->change(request, content) && write_document(path, document, request->error)));
    if (ok)
        store->write(&request->json, content);
    else if (request->error->status == TKS_OK)
        fail_memory(request->error);
    if (lock >= 0)
        close(lock);
    json_decref(document);
    arena_free(&arena);
    return ok;
}

static int64_t time_of(const json_t *marker)
{
    return (int64_t)request_number(&(struct request){.members = marker}, "time", 0);
}

static bool change_markers(const struct request *request, json_t *markers)
{
    int64_t time = (int64_t)request_number(request, "time", 0);
    bool adds = text_equal(request_text(request, "change"), "add");
    for (size_t i = json_array_size(markers); i-- > 0;) {
        if (time_of(json_array_get(markers, i)) != time)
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
    jw_array(json, "markers");
    for (size_t i = 0; i < json_array_size(markers); i++)
        jw_i64(json, NULL, time_of(json_array_get(markers, i)));
    jw_end_array(json);
}

bool query_markers(struct request *request)
{
    static const struct store store = {"markers", JSON_ARRAY, change_markers, write_markers};
    bool changes = request_text(request, "change")[0] != '\0';
    uint64_t identity = view_identity(request);
    if (identity == 0 && changes)
        return fail(request->error, TKS_ERROR_IO, "markers cannot be kept: the trace's files cannot be read again");
    char name[64];
    snprintf(name, sizeof name, "markers/%016" PRIx64 ".json", identity);
    return use_store(request, &store, name, changes);
}

static bool is_color(const char *text)
{
    return text && text[0] == '#' && strlen(text) == 7 && strspn(text + 1, "0123456789abcdefABCDEF") == 6;
}

static bool change_palette(const struct request *request, json_t *colors)
{
    if (request_flag(request, "reset"))
        return json_object_clear(colors) == 0;
    const char *color = request_text(request, "color");
    return is_color(color) ? json_object_set_new(colors, request_text(request, "name"), json_string(color)) == 0
                           : fail(request->error, TKS_ERROR_ARGUMENT, "a colour is written as #rrggbb");
}

static void write_palette(struct json_writer *json, json_t *colors)
{
    jw_array(json, "colors");
    for (void *at = json_object_iter(colors); at; at = json_object_iter_next(colors, at))
        if (is_color(json_string_value(json_object_iter_value(at))))
            jw_strings(json, NULL,
                       (const char *[]){json_object_iter_key(at), json_string_value(json_object_iter_value(at))}, 2);
    jw_end_array(json);
}

bool query_palette(struct request *request)
{
    static const struct store store = {"colors", JSON_OBJECT, change_palette, write_palette};
    return use_store(request, &store, "palette.json",
                     request_flag(request, "reset") || request_text(request, "name")[0]);
}
