#define _GNU_SOURCE /* O_TMPFILE, flock */

#include "os/staging.h"

#include "base/map.h"
#include "base/text.h"
#include "os/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_NAME_TRIES = 100, MAX_NAME_BYTES = 64, OPEN_FOLDERS = 8 };

struct short_name {
    char text[MAX_NAME_BYTES];
};

/* It names the machine, since a lock on a shared file system need not reach the others. */
static struct short_name name_start(void)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    struct short_name start;
    snprintf(start.text, sizeof start.text, FOLDER_STAGING_PREFIX "%08x-", (unsigned)hash_bytes(0, host, strlen(host)));
    return start;
}

static struct short_name descriptor_path(int descriptor)
{
    struct short_name path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", descriptor);
    return path;
}

/* Not mkstemp() or mkdtemp(), which would ignore the user's umask. */
static int create_named(const char *destination, char **name, int (*create)(const char *name, int source), int source)
{
    static atomic_uint serial;
    size_t capacity = strlen(destination) + 2 * MAX_NAME_BYTES;
    char *tried = malloc(capacity);
    int result = -1;
    for (int tries = 0; tried && tries < MAX_NAME_TRIES; tries++) {
        snprintf(tried, capacity, "%.*s%s%ld-%u.tmp", (int)(path_name(destination) - destination), destination,
                 name_start().text, (long)getpid(), serial++);
        result = create(tried, source);
        if (result >= 0 || errno != EEXIST)
            break;
    }
    int problem = errno;
    if (result < 0)
        free(tried);
    *name = result < 0 ? NULL : tried;
    errno = problem;
    return result;
}

static int locked(int descriptor)
{
    if (descriptor >= 0)
        flock(descriptor, LOCK_EX | LOCK_NB);
    return descriptor;
}

static int create_file(const char *name, int unused)
{
    (void)unused;
    return locked(open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
}

static int create_folder(const char *name, int unused)
{
    (void)unused;
    if (mkdir(name, 0777) != 0)
        return -1;
    int descriptor = locked(open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC)), problem = errno;
    if (descriptor < 0)
        rmdir(name);
    errno = problem;
    return descriptor;
}

static int create_link(const char *name, int source)
{
    return linkat(AT_FDCWD, descriptor_path(source).text, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

static int create_unnamed(const char *destination)
{
#ifdef O_TMPFILE
    struct arena arena = {0};
    const char *folder = path_parent(&arena, destination);
    int descriptor = folder ? open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, 0666) : -1;
    arena_free(&arena);
    /* Without /proc it could never get a name. */
    if (descriptor < 0 || access(descriptor_path(descriptor).text, F_OK) == 0)
        return locked(descriptor);
    close(descriptor);
#endif
    (void)destination;
    return -1;
}

int staging_create_file(const char *destination, char **name)
{
    *name = NULL;
    int descriptor = create_unnamed(destination);
    return descriptor >= 0 ? descriptor : create_named(destination, name, create_file, -1);
}

int staging_create_folder(const char *destination, char **name)
{
    return create_named(destination, name, create_folder, -1);
}

int staging_create_scratch(const char *destination)
{
    char *name;
    int descriptor = staging_create_file(destination, &name);
    if (name)
        unlink(name);
    free(name);
    return descriptor;
}

bool staging_name_file(int descriptor, const char *destination, char **name)
{
    return create_named(destination, name, create_link, descriptor) >= 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    remove(path);
    return 0;
}

void staging_remove(const char *name)
{
    nftw(name, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static void remove_if_abandoned(const char *name)
{
    struct stat status;
    if (lstat(name, &status) != 0 || status.st_uid != geteuid() ||
        !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return;
    int descriptor = open(name, (S_ISDIR(status.st_mode) ? O_RDONLY : O_RDWR) | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return;
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0)
        staging_remove(name);
    close(descriptor);
}

/* The lock comes a moment after the name, so a process that is still there gets the benefit of the doubt. */
static bool names_dead_process(const char *name, const char *start)
{
    long process = text_starts(name, start) ? strtol(name + strlen(start), NULL, 10) : 0;
    if (process <= 0 || process > INT32_MAX || !text_ends_any_case(name, ".tmp"))
        return false;
    return getpgid((pid_t)process) < 0 && errno == ESRCH;
}

void staging_sweep(const char *destination)
{
    struct arena arena = {0};
    struct short_name start = name_start();
    const char *folder = path_parent(&arena, destination);
    DIR *entries = folder ? opendir(folder) : NULL;
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        const char *name =
            names_dead_process(entry->d_name, start.text) ? path_join(&arena, folder, entry->d_name) : NULL;
        if (name)
            remove_if_abandoned(name);
    }
    if (entries)
        closedir(entries);
    arena_free(&arena);
}
