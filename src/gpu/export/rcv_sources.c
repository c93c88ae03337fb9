#include "base/put.h"
#include "base/text.h"
#include "gpu/export/rcv.h"
#include "os/input.h"

#include <fnmatch.h>
#include <sys/stat.h>

enum { STEP_BYTES = 64 * 1024 };

static bool is_source(const char *name)
{
    return text_equal(name, "snapshots.json") || fnmatch("source_[0-9]*", name, 0) == 0;
}

/* A link in a stranger's capture could lead to any file of the user's, and exports get passed on. */
static void copy_file(struct rcv *rcv, const struct folder_file *file)
{
    struct export_job *job = rcv->walk.job;
    struct stat status;
    if (lstat(file->path, &status) == 0 && !S_ISREG(status.st_mode))
        return;
    struct input_reader reader;
    tks_error error;
    if (!input_open(&reader, input_of_file(file->path), &error)) {
        export_warn(job, "UNREADABLE", "%s", error.message);
        return;
    }
    struct out *out = rcv_open_file(rcv, "%s", file->name);
    for (uint64_t done = 0; out && done < reader.size && export_ok(job); done += STEP_BYTES) {
        size_t size = (size_t)MIN(reader.size - done, STEP_BYTES);
        char *at = put_begin(out, size);
        if (!at || !input_read_exactly(&reader, at, size, done, &job->failure))
            break;
        put_end(out, at + size);
    }
    if (out)
        rcv_close_file(rcv);
    input_close(&reader);
}

void rcv_copy_sources(struct rcv *rcv)
{
    const char *folder = gpu_walk_capture(&rcv->walk)->decoded_folder;
    struct arena arena = {0};
    struct warnings unused = {0};
    folder_files files = {0};
    tks_error error;
    if (folder && !folder_list(folder, 0, is_source, &arena, &files, &unused, &error) &&
        error.status == TKS_ERROR_MEMORY)
        export_fail_with(rcv->walk.job, &error);
    for (size_t i = 0; i < files.count; i++)
        copy_file(rcv, &files.items[i]);
    free(files.items);
    warnings_free(&unused);
    arena_free(&arena);
}
