/* Bytes with a name, wherever they lie: a file, a part of one, or memory. A reader that takes an input in place of a
 * path can read a stream that lies inside a container. */
#ifndef OS_INPUT_H
#define OS_INPUT_H

#include "base/error.h"

/* It only describes the bytes, so it may be copied, and opened any number of times on any threads. What it points to
 * is the caller's, and must outlive every reader. */
struct input {
    const char *name;      /* for messages */
    const char *path;      /* of the file that holds the bytes; NULL for memory */
    const uint8_t *memory; /* if there is no file */
    uint64_t offset, size; /* within either; a size of UINT64_MAX reaches to the end */
};

struct input input_of_file(const char *path);
struct input input_of_memory(const char *name, const void *bytes, size_t size);
/* A part that reaches past the end of `whole` is cut there. */
struct input input_of_part(const char *name, struct input whole, uint64_t offset, uint64_t size);

/* An input that is open. One thread at a time may use it. */
struct input_reader {
    struct input input;
    uint64_t size;  /* what there was when it was opened */
    int descriptor; /* -1 if there is no file */
};

/* A file must be a regular one, so this never blocks on a pipe or a device. */
bool input_open(struct input_reader *reader, struct input input, tks_error *error);
/* Also takes a reader that failed to open, is closed already, or is zeroed. */
void input_close(struct input_reader *reader);

/* Returns the bytes read, which are fewer only at the end of the input or on an error (errno is then not 0). */
size_t input_read_at(struct input_reader *reader, void *bytes, size_t size, uint64_t offset);
/* Fails unless it gets all of them, which the input had when it was opened. */
bool input_read_exactly(struct input_reader *reader, void *bytes, size_t size, uint64_t offset, tks_error *error);

#endif
