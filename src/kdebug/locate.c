#include "kdebug/locate.h"

#include "base/folder.h"
#include "base/text.h"
#include "base/window.h"
#include "kdebug/container.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_atrc(const char *name)
{
    return text_ends_any_case(name, ".atrc") || text_ends_any_case(name, ".atrc.gz");
}

bool kdebug_recognises(const char *path, tks_error *error)
{
    if (path_is_folder(path))
        return folder_holds(path, is_atrc, error) || text_ends_any_case(path, ".trace");
    struct kdebug_source source = {.name = path};
    source.descriptor = file_open_regular(path, &source.file_size, error);
    if (source.descriptor < 0)
        return false;
    bool found = is_atrc(path) || text_ends_any_case(path, ".ktrace") || text_ends_any_case(path, ".tailspin") ||
                 (kdebug_source_start(&source) && kdebug_source_fill(&source, 4) >= 4 && kdebug_is_magic(source.at));
    report(&source.error, error);
    kdebug_source_free(&source);
    close(source.descriptor);
    return found;
}

static const char *find_in_folder(struct kdebug_source *source, const char *folder, struct arena *arena)
{
    folder_files files = {0};
    struct warnings unreadable = {0};
    bool ok = folder_list(folder, FOLDER_ANY_DEPTH, is_atrc, arena, &files, &unreadable, &source->error);
    const char *first = NULL;
    for (size_t i = 0; ok && i < files.count; i++)
        if (!first || strcmp(files.items[i].path, first) < 0)
            first = files.items[i].path;
    if (ok && !first)
        kdebug_fail(source, TKS_ERROR_INPUT,
                    "the folder holds no .atrc file. Instruments keeps one in Trace1.run/Attachments only if it saved "
                    "the raw recording");
    if (first && files.count > 1)
        kdebug_warn(source, "SEVERAL_RUNS", "the folder holds %zu .atrc files; reading %s. Name another to read that",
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
