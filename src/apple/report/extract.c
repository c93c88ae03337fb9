/* Saves the files of a CPU Trace. Their names come from the trace, so each step of a path is taken from the folder
 * before it, and no link is followed. */
#include "apple/cpu_trace/recording.h"
#include "apple/report/report.h"
#include "base/text.h"
#include "os/atomic_file.h"
#include "os/file.h"
#include "os/folder.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_STEP = 200, MAX_PATH = 800, MAX_STEPS = 16, COPY_BYTES = 64 * 1024 };

struct extraction {
    tks_kdebug *pass;
    const char *folder;
    int descriptor;
    struct cpu_files files;
    struct map taken; /* paths in lower case, since a Mac ignores case; the value is set for a file */
};

static bool is_plain_path(const char *key)
{
    size_t steps = 0, size = strlen(key);
    for (size_t i = 0; i < size;) {
        size_t length = text_printable_length(key + i, size - i);
        if (length == 0 || key[i] == '\\')
            return false;
        i += length;
    }
    for (const char *step = key;; step += strcspn(step, "/") + 1) {
        size_t length = strcspn(step, "/");
        if (length <= strspn(step, ".") || length > MAX_STEP || ++steps > MAX_STEPS)
            return false;
        if (!step[length])
            return size <= MAX_PATH;
    }
}

/* False if the path is, or leads through, a file that was written, or is a folder that was made. */
static bool claim(struct extraction *job, const char *path)
{
    char lower[MAX_PATH + 1];
    for (size_t i = 0;; i++) {
        bool is_last = !path[i];
        lower[i] = (char)tolower((unsigned char)path[i]);
        if (!is_last && path[i] != '/')
            continue;
        size_t known = job->taken.count;
        struct map_entry *entry = map_put(&job->taken, lower, i);
        if (!entry)
            return kdebug_fail_memory(&job->pass->source);
        bool is_a_file = entry->value != NULL, is_new = job->taken.count > known;
        if (is_a_file || (is_last && !is_new))
            return false;
        if (is_last) {
            entry->value = job;
            return true;
        }
    }
}

static void choose_path(struct extraction *job, size_t index, char *path)
{
    const char *key = job->files.list.items[index].key;
    if (is_plain_path(key) && claim(job, key)) {
        memcpy(path, key, strlen(key) + 1);
        return;
    }
    for (size_t number = index; number == index || (!claim(job, path) && kdebug_ok(&job->pass->source)); number++) {
        snprintf(path, MAX_STEP, "file-%zu-%.100s", number, path_name(key));
        for (char *at = path; *at; at++)
            if (*at & 0x80 || !(isalnum((unsigned char)*at) || strchr("-_.", *at)))
                *at = '_';
    }
    if (job->pass->source.error.status != TKS_ERROR_MEMORY)
        kdebug_warn(&job->pass->source, "RENAMED",
                    "the name \"%.200s\" is unsafe or already used, so that file is saved as %s", key, path);
}

/* Opens the folder that is to hold `*path`, and leaves its last step there. -1 on failure. */
static int open_parent(int root, char **path)
{
    int folder = dup(root);
    while (folder >= 0 && strchr(*path, '/')) {
        char *slash = strchr(*path, '/');
        *slash = '\0';
        int inner = mkdirat(folder, *path, 0777) == 0 || errno == EEXIST
                        ? openat(folder, *path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                        : -1;
        int cause = errno;
        *slash = '/';
        close(folder);
        folder = inner;
        *path = slash + 1;
        errno = cause;
    }
    return folder;
}

static bool copy_content(struct extraction *job, const struct cpu_file *file, int target)
{
    uint8_t bytes[COPY_BYTES];
    for (uint64_t done = 0; done < file->size; done += sizeof bytes) {
        size_t size = (size_t)MIN(sizeof bytes, file->size - done);
        if (!cpu_file_read(&job->files, file, done, bytes, size, &job->pass->source) ||
            !file_write(target, bytes, size))
            return false;
    }
    return true;
}

static bool save(struct extraction *job, const struct cpu_file *file, char *path)
{
    char *name = path, partial[64];
    snprintf(partial, sizeof partial, FOLDER_STAGING_PREFIX "%ld.partial", (long)getpid());
    int folder = open_parent(job->descriptor, &name);
    int target = folder < 0 ? -1 : openat(folder, partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool ok = target >= 0 && copy_content(job, file, target);
    ok = target >= 0 && close(target) == 0 && ok && renameat(folder, partial, folder, name) == 0;
    if (!ok && job->pass->source.error.status != TKS_ERROR_IO) {
        char whole[sizeof job->pass->source.error.message];
        int cause = errno;
        snprintf(whole, sizeof whole, "%s/%s%s", job->folder, path,
                 folder < 0 && (cause == ELOOP || cause == ENOTDIR) ? " (a link or a file is in its way)" : "");
        errno = cause;
        fail_errno(&job->pass->source.error, "write", whole);
    }
    if (!ok && target >= 0)
        unlinkat(folder, partial, 0);
    if (folder >= 0)
        close(folder);
    return ok;
}

static void save_all(struct extraction *job, struct out *out)
{
    if (!folder_create(job->folder, &job->pass->source.error))
        return;
    job->descriptor = open(job->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (job->descriptor < 0) {
        fail_errno(&job->pass->source.error, "open the folder", job->folder);
        return;
    }
    for (size_t i = 0; i < job->files.list.count; i++) {
        char path[MAX_PATH + 1];
        choose_path(job, i, path);
        if (job->pass->source.error.status == TKS_ERROR_MEMORY || !save(job, &job->files.list.items[i], path))
            break;
        out_format(out, "%15s  ", grouped_count(job->files.list.items[i].size).text);
        out_printable(out, job->folder);
        out_format(out, "/%s\n", path);
    }
    close(job->descriptor);
}

tks_status tks_kdebug_extract(tks_kdebug *pass, const char *folder, tks_write_fn *write, void *user, tks_error *error)
{
    struct extraction job = {.pass = pass, .folder = folder};
    struct out out = {.write = write, .user = user};
    pass->on_chunk = cpu_files_take_chunk;
    pass->hook_user = &job.files;
    kdebug_read_chunks(pass);
    pass->on_chunk = NULL;
    pass->hook_user = NULL;
    cpu_files_finish(&job.files, pass);
    if (cpu_trace_require_files(&job.files, pass)) {
        save_all(&job, &out);
        out_text(&out,
                 "Where each file starts is a guess from reverse engineering, not yet tried on a real capture.\n");
    }
    out_close(&out, &pass->source.error);
    map_free(&job.taken);
    cpu_files_free(&job.files);
    return error_hand_over(&pass->source.error, error);
}
