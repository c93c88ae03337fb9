/* Reads and writes that go on after a signal or a short count. */
#ifndef OS_FILE_H
#define OS_FILE_H

#include "base/error.h"

/* Opens a regular file for reading without ever blocking on a pipe or device. Returns -1 on failure. */
int file_open_regular(const char *path, uint64_t *size, tks_error *error);
/* Returns the bytes read, which are fewer only at the end of the file or on an error (errno is then not 0). */
size_t file_read_at(int descriptor, void *bytes, size_t size, uint64_t offset);
/* Fails unless it gets all of them, which the file had when it was opened. `path` is for the message. */
bool file_read_exactly(int descriptor, void *bytes, size_t size, uint64_t offset, const char *path, tks_error *error);
/* These two give false on an error, which errno tells. */
bool file_write(int descriptor, const void *bytes, size_t size);
bool file_write_at(int descriptor, const void *bytes, size_t size, uint64_t offset);
bool fail_shrank(tks_error *error, const char *path);

#endif
