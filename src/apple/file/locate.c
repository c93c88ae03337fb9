#include "apple/file/locate.h"

#include "apple/file/container.h"
#include "base/text.h"
#include "os/folder.h"
#include "os/zip.h"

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

static bool starts_with_magic(struct kdebug_source *source)
{
    return kdebug_source_start(source) && kdebug_source_fill(source, 4) >= 4 && kdebug_is_magic(source->at);
}

bool kdebug_is_trace(struct input input, tks_error *error)
{
    struct input_reader reader;
    if (!input_open(&reader, input, error))
        return false;
    struct kdebug_source source = {.name = input.name, .input = &reader};
    bool found = is_trace_name(input.name) || starts_with_magic(&source);
    error_hand_over(&source.error, error);
    kdebug_source_free(&source);
    input_close(&reader);
    return found;
}

static bool is_trace_file(const char *path, tks_error *error)
{
    return kdebug_is_trace(input_of_file(path), error);
}

bool kdebug_folder_holds_trace(const char *folder, tks_error *error)
{
    return folder_holds(folder, is_trace_name, error);
}

bool kdebug_recognises(const char *path, tks_error *error)
{
    if (path_is_folder(path))
        return kdebug_folder_holds_trace(path, error) || text_ends_any_case(path, ".trace");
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
                    "the folder holds neither the tables of Instruments nor a raw trace (.atrc, .ktrace or .tailspin)");
    if (first && files.count > 1)
        kdebug_warn(source, "SEVERAL_RUNS", "the folder holds %zu traces; reading %s. Name another to read that",
                    files.count, first);
    warnings_free(&unreadable);
    free(files.items);
    return first;
}

static ptrdiff_t read_pipe(void *user, void *bytes, size_t capacity)
{
    const struct kdebug_opened *opened = user;
    ssize_t got;
    do
        got = read(opened->pipe, bytes, capacity);
    while (got < 0 && errno == EINTR);
    return got;
}

static bool open_pipe(struct kdebug_source *source, struct kdebug_opened *opened, const char *path)
{
    source->name = path;
    opened->pipe = open(path, O_RDONLY | O_CLOEXEC);
    if (opened->pipe < 0)
        return fail_errno(&source->error, "open", path);
    opened->is_pipe = true;
    source->read = read_pipe;
    source->read_user = opened;
    return true;
}

bool kdebug_open_input(struct kdebug_source *source, struct kdebug_opened *opened, struct input input)
{
    source->name = input.name;
    source->input = &opened->input;
    return input_open(&opened->input, input, &source->error);
}

bool kdebug_locate(struct kdebug_source *source, struct kdebug_opened *opened, const char *path, struct arena *arena)
{
    const char *file = zip_mount(path, &opened->mount, arena, &source->error);
    if (file && path_is_folder(file))
        file = find_in_folder(source, file, arena);
    if (!file)
        return false;
    struct stat status;
    if (stat(file, &status) == 0 && S_ISFIFO(status.st_mode))
        return open_pipe(source, opened, file);
    return kdebug_open_input(source, opened, input_of_file(file));
}

void kdebug_close_opened(struct kdebug_opened *opened)
{
    input_close(&opened->input);
    mount_release(opened->mount);
    opened->mount = NULL;
    if (opened->is_pipe)
        close(opened->pipe);
}
