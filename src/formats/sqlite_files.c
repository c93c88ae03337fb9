#include "formats/sqlite_files.h"

#include "os/staging.h"
#include "os/window.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SECTOR_BYTES = 4096 };

struct open_file {
    sqlite3_file base;
    struct database_files *files;
    int descriptor;
};

static int descriptor_of(sqlite3_file *file)
{
    return ((struct open_file *)file)->descriptor;
}

static int failed(sqlite3_file *file, int code)
{
    ((struct open_file *)file)->files->problem = errno;
    return code;
}

static int close_file(sqlite3_file *file)
{
    return close(descriptor_of(file)) == 0 ? SQLITE_OK : failed(file, SQLITE_IOERR_CLOSE);
}

static int read_file(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset)
{
    size_t got = file_read_at(descriptor_of(file), bytes, (size_t)size, (uint64_t)offset);
    memset((char *)bytes + got, 0, (size_t)size - got);
    return got == (size_t)size ? SQLITE_OK : errno ? failed(file, SQLITE_IOERR_READ) : SQLITE_IOERR_SHORT_READ;
}

static int write_file(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset)
{
    bool ok = file_write_at(descriptor_of(file), bytes, (size_t)size, (uint64_t)offset);
    return ok ? SQLITE_OK : failed(file, SQLITE_IOERR_WRITE);
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size)
{
    return ftruncate(descriptor_of(file), size) == 0 ? SQLITE_OK : failed(file, SQLITE_IOERR_TRUNCATE);
}

static int measure_file(sqlite3_file *file, sqlite3_int64 *size)
{
    struct stat status;
    if (fstat(descriptor_of(file), &status) != 0)
        return failed(file, SQLITE_IOERR_FSTAT);
    *size = status.st_size;
    return SQLITE_OK;
}

/* Nobody else can see the file, so it needs no lock, and its commit does the syncing. */
static int skip(sqlite3_file *file, int argument)
{
    (void)file;
    (void)argument;
    return SQLITE_OK;
}

static int find_no_lock(sqlite3_file *file, int *is_locked)
{
    (void)file;
    *is_locked = 0;
    return SQLITE_OK;
}

static int know_no_control(sqlite3_file *file, int operation, void *argument)
{
    (void)argument;
    (void)file;
    (void)operation;
    return SQLITE_NOTFOUND;
}

static int sector_size(sqlite3_file *file)
{
    (void)file;
    return SECTOR_BYTES;
}

static int promise_nothing(sqlite3_file *file)
{
    (void)file;
    return 0;
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *granted)
{
    static const sqlite3_io_methods methods = {.iVersion = 1,
                                               .xClose = close_file,
                                               .xRead = read_file,
                                               .xWrite = write_file,
                                               .xTruncate = truncate_file,
                                               .xSync = skip,
                                               .xFileSize = measure_file,
                                               .xLock = skip,
                                               .xUnlock = skip,
                                               .xCheckReservedLock = find_no_lock,
                                               .xFileControl = know_no_control,
                                               .xSectorSize = sector_size,
                                               .xDeviceCharacteristics = promise_nothing};
    (void)name;
    struct database_files *files = (struct database_files *)vfs;
    int descriptor = flags & SQLITE_OPEN_MAIN_DB ? fcntl(files->file->descriptor, F_DUPFD_CLOEXEC, 0)
                                                 : staging_create_scratch(files->file->path);
    *(struct open_file *)file = (struct open_file){{descriptor >= 0 ? &methods : NULL}, files, descriptor};
    if (granted)
        *granted = flags;
    return descriptor >= 0 ? SQLITE_OK : failed(file, SQLITE_CANTOPEN);
}

/* A journal under the same name would be an older file's. */
static int find_no_file(sqlite3_vfs *vfs, const char *name, int flags, int *exists)
{
    (void)vfs;
    (void)name;
    (void)flags;
    *exists = 0;
    return SQLITE_OK;
}

static int delete_no_file(sqlite3_vfs *vfs, const char *name, int syncs)
{
    return find_no_file(vfs, name, 0, &syncs);
}

static int keep_name(sqlite3_vfs *vfs, const char *name, int capacity, char *full_name)
{
    (void)vfs;
    snprintf(full_name, (size_t)capacity, "%s", name);
    return SQLITE_OK;
}

bool database_files_open(struct database_files *files, const struct atomic_file *file)
{
    const sqlite3_vfs *usual = sqlite3_vfs_find(NULL);
    if (!usual)
        return false;
    *files = (struct database_files){.vfs = *usual, .file = file};
    snprintf(files->name, sizeof files->name, "tickscope-%p", (void *)files);
    files->vfs.zName = files->name;
    files->vfs.szOsFile = sizeof(struct open_file);
    files->vfs.xOpen = open_file;
    files->vfs.xAccess = find_no_file;
    files->vfs.xDelete = delete_no_file;
    files->vfs.xFullPathname = keep_name;
    return sqlite3_vfs_register(&files->vfs, false) == SQLITE_OK;
}

void database_files_close(struct database_files *files)
{
    sqlite3_vfs_unregister(&files->vfs);
}
