/* Makes one of the program's or the plugin's own calls fail. A site is a kind of fault and the stack that leads to the
 * call, so it names the same place in every run, whatever the threads do.
 *
 *   TICKSCOPE_FAULT=SITE       the first call there fails; with a + after SITE, so do all later ones of its kind
 *   TICKSCOPE_FAULT_LOG=FILE   gets a line for each site that is reached, with its callers' offsets; with
 *                              TICKSCOPE_FAULT, only for that one
 *   TICKSCOPE_FAULT_DEPTH=N    how many callers tell sites apart
 */
#define _GNU_SOURCE /* O_TMPFILE */
#include "base/map.h"

#include <dirent.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <iconv.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum kind { MEMORY, OPEN, READ, SHRINK, WRITE, THREAD, KINDS };
enum { OWN_FRAMES = 2, USUAL_DEPTH = 4, MOST_FRAMES = 64, MOST_SITES = 1 << 14 };

static const struct {
    const char *name;
    int error;
} kinds[KINDS] = {{"memory", ENOMEM}, {"open", EMFILE},  {"read", EIO},
                  {"shrink", 0},      {"write", ENOSPC}, {"thread", EAGAIN}};

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
extern const char __attribute__((visibility("hidden"))) __ehdr_start[], etext[];

static uint64_t hash_stack(enum kind kind, void *const *frames, int count)
{
    uint64_t hash = kind;
    for (int i = OWN_FRAMES; i < count; i++) {
        uintptr_t offset = (uintptr_t)frames[i] - (uintptr_t)__ehdr_start;
        if (offset < (uintptr_t)etext - (uintptr_t)__ehdr_start) /* libraries move from run to run */
            hash = hash_bytes(hash, &offset, sizeof offset);
    }
    return hash;
}

static bool is_new(uint64_t hash)
{
    static uint64_t seen[MOST_SITES];
    static size_t count;
    for (size_t i = 0; i < count; i++)
        if (seen[i] == hash)
            return false;
    if (count == MOST_SITES)
        abort();
    seen[count++] = hash;
    return true;
}

static void log_site(const char *site, void *const *frames, int count)
{
    const char *path = getenv("TICKSCOPE_FAULT_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (log) {
        fputs(site, log);
        for (int i = OWN_FRAMES; i < count; i++)
            fprintf(log, " %" PRIxPTR, (uintptr_t)frames[i] - (uintptr_t)__ehdr_start - 1);
        fputc('\n', log);
        fclose(log);
    }
}

static atomic_bool has_ended;

/* In a coverage build, gcov then writes its counts through these same calls. */
static __attribute__((destructor)) void end(void)
{
    has_ended = true;
}

static __attribute__((noinline)) bool fails(enum kind kind)
{
    if (has_ended)
        return false;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static atomic_bool has_struck;
    int saved_errno = errno;
    const char *chosen = getenv("TICKSCOPE_FAULT"), *depth = getenv("TICKSCOPE_FAULT_DEPTH");
    /* Walking the stack is slow, and these two answers do not depend on it. */
    if (chosen && strncmp(chosen, kinds[kind].name, strlen(kinds[kind].name)) != 0)
        return false;
    bool is_lasting = chosen && strchr(chosen, '+');
    if (has_struck) {
        errno = is_lasting ? kinds[kind].error : saved_errno;
        return is_lasting;
    }
    void *frames[OWN_FRAMES + MOST_FRAMES + 1];
    int wanted = OWN_FRAMES + (int)MIN(depth ? strtoul(depth, NULL, 10) : USUAL_DEPTH, MOST_FRAMES);
    /* A sanitizer's own backtrace() adds a frame. */
    int count = backtrace(frames, wanted + 1), skipped = (uintptr_t)frames[0] > (uintptr_t)etext;
    uint64_t hash = hash_stack(kind, frames + skipped, MIN(count - skipped, wanted));
    char site[64];
    size_t length = (size_t)snprintf(site, sizeof site, "%s-%016" PRIx64, kinds[kind].name, hash);

    pthread_mutex_lock(&lock);
    bool result = has_struck && is_lasting;
    if ((!chosen || strncmp(chosen, site, length) == 0) && is_new(hash)) {
        log_site(site, frames + skipped, count - skipped);
        result = chosen;
        has_struck = result;
    }
    pthread_mutex_unlock(&lock);
    errno = result ? kinds[kind].error : saved_errno;
    return result;
}

#define DECLARE(type, name, parameters) type __real_##name parameters, __wrap_##name parameters
#define WRAP(kind, failure, type, name, parameters, arguments)                                                         \
    DECLARE(type, name, parameters);                                                                                   \
    type __wrap_##name parameters                                                                                      \
    {                                                                                                                  \
        return fails(kind) ? (failure) : __real_##name arguments;                                                      \
    }

typedef void *pointer;
typedef void *thread_fn(void *argument);
typedef int entry_filter_fn(const struct dirent *entry);
typedef int entry_order_fn(const struct dirent **a, const struct dirent **b);

WRAP(MEMORY, NULL, pointer, malloc, (size_t size), (size))
WRAP(MEMORY, NULL, pointer, calloc, (size_t count, size_t size), (count, size))
WRAP(MEMORY, NULL, pointer, realloc, (void *old, size_t size), (old, size))
WRAP(MEMORY, NULL, pointer, aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP(MEMORY, NULL, pointer, strdup, (const char *text), (text))
WRAP(MEMORY, NULL, pointer, strndup, (const char *text, size_t size), (text, size))
WRAP(MEMORY, NULL, pointer, realpath, (const char *path, char *resolved), (path, resolved))
WRAP(MEMORY, -1, int, scandir64,
     (const char *path, struct dirent ***entries, entry_filter_fn *filter, entry_order_fn *order),
     (path, entries, filter, order))
/* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how iconv_open() fails */
WRAP(MEMORY, (iconv_t)-1, iconv_t, iconv_open, (const char *to, const char *from), (to, from))
WRAP(WRITE, -1, ssize_t, write, (int descriptor, const void *bytes, size_t size), (descriptor, bytes, size))
WRAP(WRITE, -1, ssize_t, pwrite64, (int descriptor, const void *bytes, size_t size, off_t offset),
     (descriptor, bytes, size, offset))
WRAP(WRITE, -1, int, fsync, (int descriptor), (descriptor))
WRAP(WRITE, -1, int, rename, (const char *from, const char *to), (from, to))
WRAP(WRITE, -1, int, renameat, (int from_folder, const char *from, int to_folder, const char *to),
     (from_folder, from, to_folder, to))
WRAP(THREAD, EAGAIN, int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *attributes, thread_fn *start, void *argument),
     (thread, attributes, start, argument))

DECLARE(int, open64, (const char *path, int flags, ...));
int __wrap_open64(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    unsigned mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, unsigned) : 0;
    va_end(arguments);
    return fails(OPEN) ? -1 : __real_open64(path, flags, mode);
}

/* The file really shrinks, to the middle of what this read would have given. */
static void shrink(int descriptor, size_t size, off_t offset)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    off_t end = lseek(descriptor, 0, SEEK_END);
    if (offset < end && truncate(path, offset + MIN(end - offset, (off_t)size) / 2) != 0)
        abort();
}

DECLARE(ssize_t, pread64, (int descriptor, void *bytes, size_t size, off_t offset));
ssize_t __wrap_pread64(int descriptor, void *bytes, size_t size, off_t offset)
{
    if (fails(SHRINK))
        shrink(descriptor, size, offset);
    return fails(READ) ? -1 : __real_pread64(descriptor, bytes, size, offset);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
