#include "base/text.h"
#include "base/window.h"
#include "export/gpu_rcv.h"

#include <fnmatch.h>
#include <sys/stat.h>

static bool is_source(const char *name)
{
    return text_equal(name, "snapshots.json") || fnmatch("source_[0-9]*", name, 0) == 0;
}

/* A link in a stranger's capture could lead to any file of the user's, and exports get passed on. */
static void copy_file(struct rcv *rcv, const struct folder_file *file)
{
    struct stat status;
    struct window window;
    tks_error error;
    if (lstat(file->path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    bool ok = window_open(&window, file->path, &error);
    if (ok) {
        struct out *out = rcv_open_file(rcv, "%s", file->name);
        for (size_t size; out && !out->failed && (size = window_fill(&window, 1)) > 0; window.at += size)
            out_bytes(out, window.at, size);
        if (out)
            rcv_close_file(rcv);
        ok = window_check(&window, &error);
        window_close(&window);
    }
    if (!ok && error.status == TKS_ERROR_MEMORY)
        export_fail_with(rcv->pass.job, &error);
    else if (!ok)
        export_warn(rcv->pass.job, "UNREADABLE", "%s", error.message);
}

void rcv_copy_sources(struct rcv *rcv)
{
    const char *folder = gpu_pass_capture(&rcv->pass)->decoded_folder;
    struct arena arena = {0};
    struct warnings unused = {0};
    folder_files files = {0};
    tks_error error;
    if (folder && !folder_list(folder, 0, is_source, &arena, &files, &unused, &error) &&
        error.status == TKS_ERROR_MEMORY)
        export_fail_with(rcv->pass.job, &error);
    for (size_t i = 0; i < files.count; i++)
        copy_file(rcv, &files.items[i]);
    free(files.items);
    warnings_free(&unused);
    arena_free(&arena);
}
