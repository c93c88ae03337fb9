/* Bytes with a name, wherever they lie: a file, a part of one, an archive's member, or memory. A reader that takes an
 * input in place of a path can read a stream that lies inside a container. */
#ifndef OS_INPUT_H
#define OS_INPUT_H

#include "os/unpack.h"

/* It only describes the bytes, so it may be copied, and opened any number of times on any threads. What it points to
 * is the caller's, and must outlive every reader. */
struct input {
    const char *name; /* for messages */

    /* What holds the bytes: a file, else packed data, else memory. */
    const char *path;
    const struct input *packed;
    const uint8_t *memory;
    uint64_t offset, size; /* within that; a size of UINT64_MAX reaches to the end */

    enum unpack_format format; /* of `packed` */
    uint64_t unpacked_size;    /* of all of `packed` */
    bool has_checksum;         /* for a format that has none of its own */
    uint32_t checksum;         /* the CRC-32 of all that `packed` holds */
};

/* The path may lead into a mounted archive (os/mount.h). */
struct input input_of_file(const char *path);
struct input input_of_memory(const char *name, const void *bytes, size_t size);
/* A part that reaches past the end of `whole` is cut there. */
struct input input_of_part(const char *name, struct input whole, uint64_t offset, uint64_t size);
/* A compressed member of an archive, which must unpack to exactly `size` bytes. It is read as a stream, with flat
 * memory: a read behind the last one unpacks it again from its start. With UNPACK_NONE it is a part of `packed`. */
struct input input_of_member(const char *name, const struct input *packed, enum unpack_format format, uint64_t size);

/* The file that holds its bytes, at whatever depth; NULL if they lie in memory. */
const char *input_holding_file(const struct input *input);

/* Whether it is all of a file that another program or library could open by its path. */
bool input_is_plain_file(const struct input *input);

/* An input that is open. One thread at a time may use it, and it may be moved. */
struct input_reader {
    struct input input;
    uint64_t size;                     /* what there was when it was opened */
    int descriptor;                    /* -1 if it reads no file itself */
    struct input_unpacking *unpacking; /* NULL unless it unpacks */
    struct mount *mount;               /* NULL unless its path leads into an archive */
};

/* A file must be a regular one, so this never blocks on a pipe or a device. */
bool input_open(struct input_reader *reader, struct input input, tks_error *error);
/* Also takes a reader that failed to open, is closed already, or is zeroed. */
void input_close(struct input_reader *reader);

/* Returns the bytes read, which are fewer only at the end of the input or on an error. errno is 0 unless there was an
 * error, which input_fail() then names. Damage in a member is an error. */
size_t input_read_at(struct input_reader *reader, void *bytes, size_t size, uint64_t offset);
/* Fills `error` with the cause of a failed read, while errno is as that read left it. Returns false. */
bool input_fail(const struct input_reader *reader, tks_error *error);
/* Fails unless it gets all of them, which the input had when it was opened. */
bool input_read_exactly(struct input_reader *reader, void *bytes, size_t size, uint64_t offset, tks_error *error);

/* Makes an open reader of a compressed file give what the file holds. Nothing tells that size, so `size` becomes
 * UINT64_MAX, and damage is no error: it ends the data, so that all before it can be used. */
bool input_start_unpacking(struct input_reader *reader, enum unpack_format format, tks_error *error);

/* These are for a reader that unpacks: the size of the packed data, how much of it has been read, and why a read has
 * come to the end. */
uint64_t input_packed_size(const struct input_reader *reader);
uint64_t input_packed_bytes_read(const struct input_reader *reader);
struct unpack_ending input_unpack_ending(const struct input_reader *reader);

#endif
