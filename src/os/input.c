#include "os/input.h"

#include "os/file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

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

bool input_open(struct input_reader *reader, struct input input, tks_error *error)
{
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
    if (reader->input.path && reader->descriptor >= 0)
        close(reader->descriptor);
    reader->descriptor = -1;
}

size_t input_read_at(struct input_reader *reader, void *bytes, size_t size, uint64_t offset)
{
    const struct input *input = &reader->input;
    errno = 0;
    if (offset >= reader->size)
        return 0;
    size_t asked = (size_t)MIN(size, reader->size - offset);
    if (input->path)
        return file_read_at(reader->descriptor, bytes, asked, input->offset + offset);
    memcpy(bytes, input->memory + input->offset + offset, asked);
    return asked;
}

bool input_read_exactly(struct input_reader *reader, void *bytes, size_t size, uint64_t offset, tks_error *error)
{
    if (input_read_at(reader, bytes, size, offset) == size)
        return true;
    const char *name = reader->input.name;
    return errno ? fail_errno(error, "read", name) : fail_shrank(error, name);
}
