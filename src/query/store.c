#include "query/store.h"

#include "os/atomic_file.h"
#include "os/folder.h"
#include "os/text_input.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1, MAX_FILE_BYTES = 16 << 20 };

static const char *store_folder(struct arena *arena, tks_error *error)
{
    const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    if (data && data[0] == '/')
        return path_join(arena, data, "tickscope");
    if (home && home[0])
        return path_join(arena, home, ".local/share/tickscope");
    fail(error, TKS_ERROR_IO, "there is no place to keep markers and colours: HOME is not set");
    return NULL;
}

static json_t *empty_document(const struct store *store)
{
    return json_pack("{siso}", "version", FORMAT_VERSION, store->member,
                     store->type == JSON_ARRAY ? json_array() : json_object());
}

static json_t *parse_document(const struct store *store, const char *path, const char *text, size_t length,
                              tks_error *error)
{
    json_error_t problem;
    json_t *document = json_loadb(text, length, 0, &problem);
    double version = number_of_json(json_object_get(document, "version"));
    const json_t *content = json_object_get(document, store->member);
    if (version == (double)FORMAT_VERSION && content && json_typeof(content) == store->type)
        return document;
    if (!document)
        fail(error, TKS_ERROR_INPUT, "%s is damaged at line %d (%s), and is left as it is: mend or remove it", path,
             problem.line, problem.text);
    else if (version > (double)FORMAT_VERSION)
        fail(error, TKS_ERROR_INPUT, "%s is from a later release of Tickscope, and is left as it is", path);
    else
        fail(error, TKS_ERROR_INPUT,
             "%s is damaged, and is left as it is: it needs \"version\": %d, and %s called \"%s\"", path,
             FORMAT_VERSION, store->type == JSON_ARRAY ? "a list" : "an object", store->member);
    json_decref(document);
    return NULL;
}

static bool is_absent(const char *path)
{
    return access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

/* A file that is absent or blank is empty. One that we cannot read is never overwritten. */
static json_t *read_document(const struct store *store, const char *path, tks_error *error)
{
    if (is_absent(path))
        return empty_document(store);
    size_t length;
    char *text = input_read_text(input_of_file(path), MAX_FILE_BYTES, &length, error);
    if (!text)
        return NULL;
    json_t *document =
        strspn(text, " \t\r\n") == length ? empty_document(store) : parse_document(store, path, text, length, error);
    free(text);
    return document;
}

static int write_piece(const char *bytes, size_t size, void *out)
{
    out_bytes(out, bytes, size);
    return ((struct out *)out)->text.count < MAX_FILE_BYTES ? 0 : -1;
}

static bool write_text(struct arena *arena, const char *path, const struct out *text, tks_error *error)
{
    /* A link, as into a repository of settings, stays one. */
    const char *target = path_resolve(arena, path);
    if (arena->failed)
        return fail_memory(error);
    struct atomic_file file;
    if (!atomic_file_open(&file, target ? target : path, error))
        return false;
    out_bytes(&file.out, text->text.items, text->text.count);
    return atomic_file_commit(&file, true, error);
}

static bool write_document(struct arena *arena, const char *path, const json_t *document, tks_error *error)
{
    struct out text = {0};
    bool ok = json_dump_callback(document, write_piece, &text, JSON_INDENT(2)) == 0;
    out_char(&text, '\n');
    if (text.text.count > MAX_FILE_BYTES)
        ok =
            fail(error, TKS_ERROR_INPUT, "%s is left as it is, since it would pass %d MiB", path, MAX_FILE_BYTES >> 20);
    else
        ok = ok && !text.failed ? write_text(arena, path, &text, error) : fail_memory(error);
    out_free(&text);
    return ok;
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

static bool answer_from(struct request *request, const struct store *store, struct arena *arena, const char *path,
                        bool changes)
{
    json_t *document = read_document(store, path, request->error);
    bool ok = document &&
              (!changes || (store->change(request, document) && write_document(arena, path, document, request->error)));
    if (ok)
        store->write(&request->json, document);
    json_decref(document);
    return ok;
}

bool store_answer(struct request *request, const struct store *store, const char *name, bool changes)
{
    struct arena arena = {0};
    const char *root = store_folder(&arena, request->error), *path = root ? path_join(&arena, root, name) : NULL;
    const char *folder = path ? path_parent(&arena, path) : NULL;
    int lock = folder && changes ? lock_folder(&arena, folder, request->error) : -1;
    bool ok = folder && (lock >= 0 || !changes) && answer_from(request, store, &arena, path, changes);
    if (lock >= 0)
        close(lock);
    arena_free(&arena);
    return ok || (request->error->status == TKS_OK && fail_memory(request->error));
}

json_t *store_read(const struct store *store, const char *name, tks_error *error)
{
    struct arena arena = {0};
    tks_error failure = {0};
    const char *root = store_folder(&arena, &failure);
    const char *path = root ? path_join(&arena, root, name) : NULL;
    json_t *document = path ? read_document(store, path, &failure) : NULL;
    arena_free(&arena);
    if (!document && error_hand_over(&failure, error) == TKS_OK)
        fail_memory(error);
    return document;
}

bool store_may_hold(const char *name)
{
    struct arena arena = {0};
    const char *root = store_folder(&arena, NULL);
    const char *path = root ? path_join(&arena, root, name) : NULL;
    bool may_hold = path ? !is_absent(path) : arena.failed;
    arena_free(&arena);
    return may_hold;
}
