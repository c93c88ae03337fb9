#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

/* macOS refuses to read or write more than INT_MAX bytes in one call, where Linux does a part. */
static size_t one_call(size_t size)
{
    enum { MAX_CALL_BYTES = 1 << 30 };
    return MIN(size, MAX_CALL_BYTES);
}

int file_open_regular(const char *path, uint64_t *size, tks_error *error)
{
    /* Looking first keeps us from opening a device, which can have effects of its own. */
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        fail(error, TKS_ERROR_IO, "%s is not a regular file", path);
        return -1;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        fail_errno(error, "open", path);
        if (descriptor >= 0)
            close(descriptor);
        return -1;
    }
    *size = (uint64_t)status.st_size;
    return descriptor;
}

size_t file_read_at(int descriptor, void *bytes, size_t size, uint64_t offset)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = pread(descriptor, (char *)bytes + done, one_call(size - done), (off_t)(offset + done));
        if (got < 0 && errno != EINTR)
            return done;
        if (got == 0)
            break;
        done += (size_t)MAX(got, 0);
    }
    errno = 0;
    return done;
}

bool fail_shrank(tks_error *error, const char *path)
{
    return fail(error, TKS_ERROR_IO, "%s shrank while it was being read", path);
}

bool file_read_exactly(int descriptor, void *bytes, size_t size, uint64_t offset, const char *path, tks_error *error)
{
    return file_read_at(descriptor, bytes, size, offset) == size ||
           (errno ? fail_errno(error, "read", path) : fail_shrank(error, path));
}

bool file_write_at(int descriptor, const void *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(descriptor, (const char *)bytes + done, one_call(size - done), (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(written, 0);
    }
    return true;
}

bool file_write(int descriptor, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, (const char *)bytes + done, one_call(size - done));
        /* Whoever shares the pipe or the terminal may have made it non-blocking. */
        if (written < 0 && errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(written, 0);
    }
    return true;
}
