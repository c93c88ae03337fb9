#include "base/text.h"
#include "gpu/export/rcv.h"
#include "os/window.h"

#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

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
    if (lstat(file->path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    uint64_t size;
    tks_error error;
    int descriptor = file_open_regular(file->path, &size, &error);
    if (descriptor < 0) {
        export_warn(job, "UNREADABLE", "%s", error.message);
        return;
    }
    struct out *out = rcv_open_file(rcv, "%s", file->name);
    if (out) {
        for (uint64_t done = 0; done < size; done += STEP_BYTES)
            if (!export_copy(job, descriptor, done, MIN(size - done, STEP_BYTES), file->path, out))
                break;
        rcv_close_file(rcv);
    }
    close(descriptor);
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
