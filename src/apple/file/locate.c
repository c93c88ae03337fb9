#include "apple/file/locate.h"

#include "apple/file/container.h"
#include "base/text.h"
#include "os/folder.h"
#include "os/window.h"

#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_extension(const char *name, const char *extension)
{
    size_t length = unpacked_name_length(name);
    return length >= strlen(extension) &&
           strncasecmp(name + length - strlen(extension), extension, strlen(extension)) == 0;
}

static bool is_trace_name(const char *name)
{
    return has_extension(name, ".atrc") || has_extension(name, ".ktrace") || has_extension(name, ".tailspin");
}

/* An Instruments folder may hold other traces beside its recording. */
static bool comes_first(const char *path, const char *other)
{
    bool is_atrc = has_extension(path, ".atrc");
    return is_atrc != has_extension(other, ".atrc") ? is_atrc : strcmp(path, other) < 0;
}

static bool is_trace_file(const char *path, tks_error *error)
{
    struct kdebug_source source = {.name = path};
    source.descriptor = file_open_regular(path, &source.file_size, error);
    if (source.descriptor < 0)
        return false;
    bool found = is_trace_name(path) ||
                 (kdebug_source_start(&source) && kdebug_source_fill(&source, 4) >= 4 && kdebug_is_magic(source.at));
    error_hand_over(&source.error, error);
    kdebug_source_free(&source);
    close(source.descriptor);
    return found;
}

bool kdebug_recognises(const char *path, tks_error *error)
{
    if (path_is_folder(path))
        return folder_holds(path, is_trace_name, error) || text_ends_any_case(path, ".trace");
    return is_trace_file(path, error);
}

bool kdebug_holds_renamed(const char *folder, tks_error *error)
{
    return folder_holds_sniffed(folder, FOLDER_ANY_DEPTH, is_trace_file, error);
}

static const char *find_in_folder(struct kdebug_source *source, const char *folder, struct arena *arena)
{
    folder_files files = {0};
    struct warnings unreadable = {0};
    bool ok = folder_list(folder, FOLDER_ANY_DEPTH, is_trace_name, arena, &files, &unreadable, &source->error);
    if (ok && files.count == 0)
        ok = folder_list_sniffed(folder, is_trace_file, arena, &files, &unreadable, &source->error);
    const char *first = NULL;
    for (size_t i = 0; ok && i < files.count; i++)
        if (!first || comes_first(files.items[i].path, first))
            first = files.items[i].path;
    if (ok && !first && unreadable.list.count > 0)
        fail(&source->error, TKS_ERROR_IO, "%s", unreadable.list.items[0]->message);
    else if (ok && !first)
        kdebug_fail(source, TKS_ERROR_INPUT,
                    "the folder holds no .atrc file. Instruments keeps one in Trace1.run/Attachments only if it saved "
                    "the raw recording");
    if (first && files.count > 1)
        kdebug_warn(source, "SEVERAL_RUNS", "the folder holds %zu traces; reading %s. Name another to read that",
                    files.count, first);
    warnings_free(&unreadable);
    free(files.items);
    return first;
}

static ptrdiff_t read_pipe(void *user, void *bytes, size_t capacity)
{
    const struct kdebug_source *source = user;
    ssize_t got;
    do
        got = read(source->descriptor, bytes, capacity);
    while (got < 0 && errno == EINTR);
    return got;
}

bool kdebug_locate(struct kdebug_source *source, const char *path, struct arena *arena)
{
    if (path_is_folder(path) && !(path = find_in_folder(source, path, arena)))
        return false;
    source->name = path;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
        return (source->descriptor = file_open_regular(path, &source->file_size, &source->error)) >= 0;
    source->read = read_pipe;
    source->read_user = source;
    return (source->descriptor = open(path, O_RDONLY | O_CLOEXEC)) >= 0 || fail_errno(&source->error, "open", path);
}
