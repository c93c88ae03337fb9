/* Finds the family that can read a path. */
#include "api/families.h"
#include "base/text.h"
#include "os/folder.h"
#include "os/parallel.h"
#include "os/text_input.h"
#include "os/zip.h"

#include <sys/stat.h>

/* `obstacle` gets whatever kept a family from looking. */
static const struct trace_family *ask_families(const char *path, tks_error *obstacle)
{
    for (size_t i = 0; i < family_count() && obstacle->status != TKS_ERROR_MEMORY; i++)
        if (family_at(i)->recognises(path, obstacle))
            return family_at(i);
    if (!path_is_folder(path))
        return NULL;
    /* Backwards, since the first family, that of thread traces, has the weakest signature. */
    for (size_t i = family_count(); i-- > 0 && obstacle->status != TKS_ERROR_MEMORY;) {
        const struct trace_family *family = family_at(i);
        if (family->holds_renamed && family->holds_renamed(path, obstacle))
            return family;
    }
    return NULL;
}

static bool is_empty_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0;
}

/* The families pass over a file in an encoding that cannot be read, as they do over any foreign file. */
static tks_error problem_as_text(const char *path)
{
    tks_error problem = {0};
    struct window window;
    if (!path_is_folder(path) && window_open_text(&window, input_of_file(path), &problem))
        window_close(&window);
    return problem;
}

static bool is_zip_name(const char *name)
{
    return text_ends_any_case(name, ".zip");
}

/* The trace is likely to lie in a zip archive that was not opened. False, with no error, if there is none. */
static bool fail_for_unopened_zip(const char *path, bool is_folder, tks_error *error)
{
    bool is_in_archive = mount_holds(path);
    if (!is_folder && is_in_archive && is_zip_name(path)) {
        fail(error, TKS_ERROR_INPUT, "%s is a zip archive inside another, which is not read. Unpack the outer one",
             path);
        return true;
    }
    if (!is_folder || !folder_holds(path, is_zip_name, NULL))
        return false;
    fail(error, TKS_ERROR_INPUT, "%s holds no trace, unless one lies in its zip archives. %s", path,
         is_in_archive ? "An archive inside another is not read: unpack the outer one"
                       : "To read such an archive, give its own path");
    return true;
}

static void fail_unrecognised(const char *path, const tks_error *obstacle, tks_error *error)
{
    bool is_folder = path_is_folder(path);
    bool was_hindered = obstacle->status != TKS_OK;
    if (obstacle->status == TKS_ERROR_MEMORY || (was_hindered && !is_folder)) {
        error_hand_over(obstacle, error);
        return;
    }
    if (is_empty_file(path)) {
        fail(error, TKS_ERROR_INPUT, "%s is empty, so it is not a trace", path);
        return;
    }
    if (!was_hindered && fail_for_unopened_zip(path, is_folder, error))
        return;
    struct out expected = {0};
    for (size_t i = 0; i < family_count(); i++)
        out_format(&expected, "%s%s", i ? "; or " : "", family_at(i)->expected);
    tks_error as_text = problem_as_text(path);
    if (as_text.status != TKS_OK)
        out_format(&expected, ". If it is meant to be text: %s", as_text.message);
    const char *text = out_string(&expected);
    fail(error, TKS_ERROR_INPUT, "%s %s%s%s. Expected %s", path, is_folder ? "holds no trace" : "is not a trace",
         was_hindered ? " that can be read: " : "", obstacle->message, text ? text : "another format");
    out_free(&expected);
}

static const struct trace_family *find_family(const char *path, tks_error *error)
{
    if (!path_is_readable(path)) {
        fail_errno(error, "open", path);
        return NULL;
    }
    tks_error obstacle = {0};
    const struct trace_family *family = ask_families(path, &obstacle);
    if (!family)
        fail_unrecognised(path, &obstacle, error);
    return family;
}

static tks_trace *open_path(const char *path, const tks_options *options, tks_error *error)
{
    const struct trace_family *family = find_family(path, error);
    void *state = family ? family->open(path, options, error) : NULL;
    return state ? trace_new(family, state, options, error) : NULL;
}

/* NULL on failure. */
static const char *path_to_read(const char *path, struct mount **mount, struct arena *arena, tks_error *error)
{
    struct stat status;
    bool is_file = path[0] && path_leading_file(path, &status) == strlen(path);
    for (size_t i = 0; is_file && i < family_count(); i++) {
        tks_error problem = {0};
        if (family_at(i)->reads_archive && family_at(i)->reads_archive(path, &problem))
            return path;
        if (error_hand_over(&problem, error) != TKS_OK)
            return NULL;
    }
    return zip_mount(path, mount, arena, error);
}

static tks_trace *open_path_or_archive(const char *path, const tks_options *options, tks_error *error)
{
    struct arena arena = {0};
    struct mount *mount = NULL;
    const char *inside = path_to_read(path, &mount, &arena, error);
    tks_trace *trace = inside ? open_path(inside, options, error) : NULL;
    if (trace)
        trace->mount = mount;
    else
        mount_release(mount);
    arena_free(&arena);
    return trace;
}

tks_trace *tks_open(const char *path, const tks_options *given, tks_error *error)
{
    tks_options options;
    if (!copy_sized(&options, sizeof options, given, error))
        return NULL;
    if (!path) {
        fail(error, TKS_ERROR_ARGUMENT, "no path was given");
        return NULL;
    }
    if (options.threads == 0)
        options.threads = parallel_processor_count();
    return open_path_or_archive(path, &options, error);
}
