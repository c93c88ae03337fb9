#include "os/input.h"

#include "os/file.h"
#include "os/mount.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { SKIPPED_BYTES = 16 * 1024 };

struct input_unpacking {
    struct input_reader packed;
    struct unpacker *unpacker;
    uint64_t packed_offset, unpacked_offset; /* how far each side has come */
    int packed_errno;                        /* of a read of `packed` that failed */
    bool is_member, checks_sum;
    uint32_t checksum, stated_checksum;
    char damage[256]; /* what is wrong with the member, if the last read failed for that */
};

struct input input_of_file(const char *path)
{
    return (struct input){.name = path, .path = path, .size = UINT64_MAX};
}

struct input input_of_memory(const char *name, const void *bytes, size_t size)
{
    return (struct input){.name = name, .memory = bytes, .size = size};
}

struct input input_of_part(const char *name, struct input whole, uint64_t offset, uint64_t size)
{
    struct input part = whole;
    uint64_t skipped = MIN(offset, whole.size);
    part.name = name;
    part.offset += MIN(skipped, UINT64_MAX - whole.offset);
    part.size = MIN(size, whole.size - skipped);
    return part;
}

struct input input_of_member(const char *name, const struct input *packed, enum unpack_format format, uint64_t size)
{
    if (format == UNPACK_NONE)
        return input_of_part(name, *packed, 0, size);
    return (struct input){.name = name, .packed = packed, .size = size, .format = format, .unpacked_size = size};
}

const char *input_holding_file(const struct input *input)
{
    while (input->packed)
        input = input->packed;
    return input->path;
}

bool input_is_plain_file(const struct input *input)
{
    bool is_whole_file = input->path && input->offset == 0 && input->size == UINT64_MAX;
    return is_whole_file && !mount_holds(input->path);
}

static size_t read_packed(void *user, uint8_t *bytes, size_t capacity)
{
    struct input_unpacking *unpacking = user;
    size_t got = input_read_at(&unpacking->packed, bytes, capacity, unpacking->packed_offset);
    unpacking->packed_errno = errno;
    unpacking->packed_offset += got;
    return got;
}

/* NULL unless `reader` unpacks. */
static const uint64_t *first_layer_bytes(const struct input_reader *reader)
{
    const uint64_t *count = NULL;
    for (; reader->unpacking; reader = &reader->unpacking->packed)
        count = &reader->unpacking->packed_offset;
    return count;
}

bool input_start_unpacking(struct input_reader *reader, enum unpack_format format, tks_error *error)
{
    struct input_unpacking *unpacking = calloc(1, sizeof *unpacking);
    if (!unpacking)
        return fail_memory(error);
    struct unpack_input from = {.read = read_packed, .user = unpacking, .first_layer_bytes = first_layer_bytes(reader)};
    unpacking->unpacker = unpacker_open(format, from, error);
    if (!unpacking->unpacker) {
        free(unpacking);
        return false;
    }
    unpacking->packed = *reader;
    reader->size = UINT64_MAX;
    reader->descriptor = -1;
    reader->unpacking = unpacking;
    reader->mount = NULL;
    return true;
}

static bool open_member(struct input_reader *reader, struct input member, tks_error *error)
{
    if (!input_open(reader, *member.packed, error))
        return false;
    if (!input_start_unpacking(reader, member.format, error)) {
        input_close(reader);
        return false;
    }
    reader->input = member;
    reader->size = member.size;
    reader->unpacking->is_member = true;
    reader->unpacking->checks_sum = member.has_checksum;
    reader->unpacking->stated_checksum = member.checksum;
    return true;
}

/* The reader uses the mount until it is closed, since its input then points into that. */
static bool open_mounted(struct input_reader *reader, struct input input, struct mounted found, tks_error *error)
{
    *reader = (struct input_reader){.input = input, .descriptor = -1};
    bool ok = false;
    if (found.member)
        ok = input_open(reader, input_of_part(input.name, found.member->input, input.offset, input.size), error);
    else
        fail(error, TKS_ERROR_IO, "%s is a folder, and not a file", input.name);
    if (ok)
        reader->mount = found.mount;
    else
        mount_release(found.mount);
    return ok;
}

bool input_open(struct input_reader *reader, struct input input, tks_error *error)
{
    if (input.packed)
        return open_member(reader, input, error);
    struct mounted found;
    if (input.path && mount_find(input.path, false, &found))
        return open_mounted(reader, input, found, error);
    *reader = (struct input_reader){.input = input, .size = input.size, .descriptor = -1};
    if (!input.path)
        return true;
    uint64_t file_size;
    reader->descriptor = file_open_regular(input.path, &file_size, error);
    if (reader->descriptor < 0)
        return false;
    reader->size = MIN(input.size, file_size - MIN(input.offset, file_size));
    return true;
}

void input_close(struct input_reader *reader)
{
    if (reader->unpacking) {
        unpacker_close(reader->unpacking->unpacker);
        input_close(&reader->unpacking->packed);
        free(reader->unpacking);
    } else if (reader->input.path && reader->descriptor >= 0) {
        close(reader->descriptor);
    }
    mount_release(reader->mount);
    reader->mount = NULL;
    reader->unpacking = NULL;
    reader->descriptor = -1;
}

/* The next bytes, which are fewer only if the unpacking has ended. */
static size_t unpack_next(struct input_unpacking *unpacking, uint8_t *bytes, size_t size)
{
    size_t done = 0;
    while (done < size) {
        size_t got = unpacker_read(unpacking->unpacker, bytes + done, size - done);
        if (got == 0)
            break;
        done += got;
    }
    unpacking->unpacked_offset += done;
    if (unpacking->checks_sum)
        unpacking->checksum = (uint32_t)crc32_z(unpacking->checksum, bytes, done);
    return done;
}

static bool unpack_up_to(struct input_unpacking *unpacking, uint64_t offset)
{
    if (offset < unpacking->unpacked_offset) {
        unpacker_restart(unpacking->unpacker);
        unpacking->packed_offset = unpacking->unpacked_offset = 0;
        unpacking->checksum = 0;
    }
    while (unpacking->unpacked_offset < offset) {
        uint8_t skipped[SKIPPED_BYTES];
        size_t size = (size_t)MIN(sizeof skipped, offset - unpacking->unpacked_offset);
        if (unpack_next(unpacking, skipped, size) < size)
            return false;
    }
    return true;
}

/* An errno for the end of the unpacking, unless the data itself was the cause. */
static int errno_of_ending(const struct input_unpacking *unpacking)
{
    return unpacker_ending(unpacking->unpacker).kind == UNPACK_NO_MEMORY ? ENOMEM : unpacking->packed_errno;
}

static size_t read_unpacked(struct input_unpacking *unpacking, uint8_t *bytes, size_t size, uint64_t offset)
{
    unpacking->packed_errno = 0;
    unpacking->damage[0] = '\0';
    size_t got = unpack_up_to(unpacking, offset) ? unpack_next(unpacking, bytes, size) : 0;
    errno = got < size ? errno_of_ending(unpacking) : 0;
    return got;
}

/* Sets errno for a member whose data has ended, or should have ended. */
static void judge_member(struct input_unpacking *unpacking, uint64_t stated_size)
{
    struct unpack_ending ending = unpacker_ending(unpacking->unpacker);
    char *damage = unpacking->damage;
    int failure = errno_of_ending(unpacking);
    if (failure != 0) {
        errno = failure;
        return;
    }
    if (unpacking->unpacked_offset > stated_size)
        snprintf(damage, sizeof unpacking->damage, "it unpacks to more than the %" PRIu64 " bytes that are stated",
                 stated_size);
    else if (ending.kind != UNPACK_WHOLE)
        snprintf(damage, sizeof unpacking->damage, "%s", ending.text);
    else if (unpacking->unpacked_offset < stated_size)
        snprintf(damage, sizeof unpacking->damage, "it unpacks to %" PRIu64 " bytes, but %" PRIu64 " are stated",
                 unpacking->unpacked_offset, stated_size);
    else if (unpacking->checks_sum && unpacking->checksum != unpacking->stated_checksum)
        snprintf(damage, sizeof unpacking->damage, "its checksum is wrong");
    errno = damage[0] ? EBADMSG : 0;
}

static size_t read_member(struct input_reader *reader, uint8_t *bytes, size_t size, uint64_t offset)
{
    struct input_unpacking *unpacking = reader->unpacking;
    uint64_t stated_size = reader->input.unpacked_size;
    size_t got = read_unpacked(unpacking, bytes, size, reader->input.offset + offset);
    if (got < size) {
        judge_member(unpacking, stated_size);
        return got;
    }
    if (unpacking->unpacked_offset < stated_size)
        return got;
    /* A checksum follows the last byte, and only a read past that byte tests it. */
    uint8_t surplus;
    unpack_next(unpacking, &surplus, 1);
    judge_member(unpacking, stated_size);
    return errno == 0 ? got : 0;
}

size_t input_read_at(struct input_reader *reader, void *bytes, size_t size, uint64_t offset)
{
    const struct input *input = &reader->input;
    errno = 0;
    if (size == 0 || offset >= reader->size)
        return 0;
    size_t asked = (size_t)MIN(size, reader->size - offset);
    if (reader->unpacking && reader->unpacking->is_member)
        return read_member(reader, bytes, asked, offset);
    if (reader->unpacking)
        return read_unpacked(reader->unpacking, bytes, asked, offset);
    if (input->path)
        return file_read_at(reader->descriptor, bytes, asked, input->offset + offset);
    memcpy(bytes, input->memory + input->offset + offset, asked);
    return asked;
}

bool input_fail(const struct input_reader *reader, tks_error *error)
{
    const struct input_unpacking *unpacking = reader->unpacking;
    if (unpacking && unpacking->packed_errno != 0)
        return input_fail(&unpacking->packed, error);
    if (unpacking && unpacking->damage[0])
        return fail(error, TKS_ERROR_INPUT, "%s: %s", reader->input.name, unpacking->damage);
    return fail_errno(error, "read", reader->input.name);
}

bool input_read_exactly(struct input_reader *reader, void *bytes, size_t size, uint64_t offset, tks_error *error)
{
    if (input_read_at(reader, bytes, size, offset) == size)
        return true;
    return errno ? input_fail(reader, error) : fail_shrank(error, reader->input.name);
}

uint64_t input_packed_size(const struct input_reader *reader)
{
    return reader->unpacking->packed.size;
}

uint64_t input_packed_bytes_read(const struct input_reader *reader)
{
    return reader->unpacking->packed_offset;
}

struct unpack_ending input_unpack_ending(const struct input_reader *reader)
{
    return unpacker_ending(reader->unpacking->unpacker);
}
