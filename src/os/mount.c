#include "os/mount.h"

#include "base/text.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct mount *_Atomic mounts;

/* Writes the path without empty parts and dots to `to`, which has room for it. False if it climbs above its start;
 * those steps are left out. */
static bool normalise(const char *path, char *to)
{
    size_t length = 0;
    bool stays_inside = true;
    while (*path) {
        size_t part = strcspn(path, "/");
        if (part == 2 && text_starts(path, "..")) {
            stays_inside &= length > 0;
            while (length > 0 && to[--length] != '/')
                continue;
        } else if (part > 1 || (part == 1 && *path != '.')) {
            if (length > 0)
                to[length++] = '/';
            memcpy(to + length, path, part);
            length += part;
        }
        path += part + (path[part] == '/');
    }
    to[length] = '\0';
    return stays_inside;
}

/* The order in which a walk meets files whose folders are each sorted by name. */
static int compare_paths(const char *a, const char *b)
{
    for (; *a && *a == *b; a++)
        b++;
    if (*a && *b && (*a == '/' || *b == '/'))
        return *a == '/' ? -1 : 1;
    return COMPARE((unsigned char)*a, (unsigned char)*b);
}

static int by_path(const void *a, const void *b)
{
    return compare_paths(((const struct archive_member *)a)->path, ((const struct archive_member *)b)->path);
}

static bool sort_members(struct mount *mount)
{
    archive_members *members = &mount->members;
    size_t kept = 0;
    for (size_t i = 0; i < members->count; i++) {
        struct archive_member member = members->items[i];
        char *path = arena_string(&mount->arena, member.path);
        if (!path)
            return false;
        normalise(member.path, path);
        member.path = path;
        if (path[0])
            members->items[kept++] = member;
    }
    members->count = kept;
    ARRAY_SORT(members, by_path);
    return true;
}

void mount_free(struct mount *mount)
{
    free(mount->members.items);
    arena_free(&mount->arena);
    free(mount);
}

bool mount_enter(struct mount *mount, tks_error *error)
{
    bool ok = stat(mount->path, &mount->identity) == 0 || fail_errno(error, "open", mount->path);
    if (ok && !sort_members(mount))
        ok = fail_memory(error);
    if (!ok) {
        mount_free(mount);
        return false;
    }
    pthread_mutex_lock(&lock);
    mount->users = 1;
    mount->next = mounts;
    mounts = mount;
    pthread_mutex_unlock(&lock);
    return true;
}

void mount_release(struct mount *mount)
{
    if (!mount)
        return;
    pthread_mutex_lock(&lock);
    bool is_unused = --mount->users == 0;
    if (is_unused && mounts == mount)
        mounts = mount->next;
    for (struct mount *other = mounts; is_unused && other; other = other->next)
        if (other->next == mount)
            other->next = mount->next;
    pthread_mutex_unlock(&lock);
    if (is_unused)
        mount_free(mount);
}

const char *mount_content(const struct mount *mount, struct arena *arena)
{
    if (mount->members.count < 2)
        return mount->members.count == 1 ? mount->members.items[0].path : "";
    const char *first = mount->members.items[0].path, *last = ARRAY_LAST(&mount->members)->path;
    size_t length = 0;
    for (size_t i = 0; first[i] && first[i] == last[i]; i++)
        if (first[i] == '/')
            length = i;
    return arena_text(arena, first, length);
}

size_t path_leading_file(const char *path, struct stat *status)
{
    char start[PATH_MAX];
    size_t length = strlen(path);
    if (length >= sizeof start)
        return 0;
    memcpy(start, path, length + 1);
    /* A path that goes on behind a file fails with ENOTDIR. */
    while (stat(start, status) != 0) {
        char *slash = strrchr(start, '/');
        if (errno != ENOTDIR || !slash)
            return 0;
        *slash = '\0';
    }
    return S_ISREG(status->st_mode) ? strlen(start) : 0;
}

static struct mount *use_mount_of(const struct stat *file)
{
    pthread_mutex_lock(&lock);
    struct mount *mount = mounts;
    while (mount && (mount->identity.st_ino != file->st_ino || mount->identity.st_dev != file->st_dev))
        mount = mount->next;
    if (mount)
        mount->users++;
    pthread_mutex_unlock(&lock);
    return mount;
}

static bool lies_at_or_below(const char *path, const char *folder, size_t length)
{
    return length == 0 || (strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0'));
}

static bool find_within(struct mounted *found, const char *given)
{
    char path[PATH_MAX];
    if (!normalise(given, path))
        return false;
    const struct archive_member *members = found->mount->members.items;
    size_t count = found->mount->members.count;
    found->length = strlen(path);
    PARTITION_POINT(found->first, count, i, compare_paths(members[i].path, path) < 0);
    PARTITION_POINT(found->end, count, i, i < found->first || lies_at_or_below(members[i].path, path, found->length));
    if (found->end > found->first && text_equal(members[found->first].path, path))
        found->member = &members[found->first];
    return found->end > found->first || found->length == 0;
}

bool mount_find(const char *path, bool as_folder, struct mounted *found)
{
    *found = (struct mounted){0};
    if (!mounts)
        return false;
    int callers_errno = errno;
    struct stat status;
    size_t length = path_leading_file(path, &status);
    if (length > 0 && (path[length] || as_folder))
        found->mount = use_mount_of(&status);
    bool is_there = found->mount && find_within(found, path + length);
    /* The system's own answer for such a path would blame the archive for not being a folder. */
    errno = found->mount ? ENOENT : callers_errno;
    if (is_there)
        return true;
    mount_release(found->mount);
    found->mount = NULL;
    return false;
}

bool mount_holds(const char *path)
{
    struct mounted found;
    bool is_there = mount_find(path, false, &found);
    mount_release(found.mount);
    return is_there;
}
