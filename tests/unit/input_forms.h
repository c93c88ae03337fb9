/* The same bytes as each kind of input. Include it in place of unit.h. */
#ifndef TESTS_UNIT_INPUT_FORMS_H
#define TESTS_UNIT_INPUT_FORMS_H

#include "os/input.h"

#include <string.h>
#include <zstd.h>

#include "unit.h"

enum input_form { AS_FILE, AS_PART, AS_MEMORY, AS_MEMBER, INPUT_FORMS };

struct held_input {
    struct input input, packed;
    struct unit_file file;
    uint8_t *bytes;
};

/* `held` must stay in place until release_input(). */
static inline struct input hold_input(struct held_input *held, enum input_form form, const char *name,
                                      const void *bytes, size_t size)
{
    const size_t margin = 1001; /* of other bytes on both sides, which a reader must not see */
    size_t capacity = ZSTD_compressBound(size) + 2 * margin;
    *held = (struct held_input){0};
    held->bytes = malloc(capacity);
    memset(held->bytes, 'x', capacity);
    memcpy(held->bytes + margin, bytes, size);
    if (form == AS_FILE) {
        held->file = unit_write_file(bytes, size);
        held->input = input_of_file(held->file.path);
        held->input.name = name;
    } else if (form == AS_PART) {
        held->file = unit_write_file(held->bytes, size + 2 * margin);
        held->input = input_of_part(name, input_of_file(held->file.path), margin, size);
    } else if (form == AS_MEMORY) {
        held->input = input_of_memory(name, held->bytes + margin, size);
    } else {
        size_t packed_size = ZSTD_compress(held->bytes, capacity, bytes, size, 1);
        assert_false(ZSTD_isError(packed_size));
        held->packed = input_of_memory("archive", held->bytes, packed_size);
        held->input = input_of_member(name, &held->packed, UNPACK_ZSTD, size);
    }
    return held->input;
}

static inline struct input hold_text(struct held_input *held, enum input_form form, const char *name, const char *text)
{
    return hold_input(held, form, name, text, strlen(text));
}

static inline void release_input(struct held_input *held)
{
    if (held->file.path[0])
        unlink(held->file.path);
    free(held->bytes);
}

#endif
