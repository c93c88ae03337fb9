#include "gpu/code/image.h"

#include "base/bytes.h"
#include "os/window.h"

#include <string.h>

/* Not every system has <elf.h>. These are the places of some fields in a 64-bit file. */
enum { CLASS_AT = 4, TABLE_OFFSET_AT = 40, SECTION_COUNT_AT = 60, HEADER_BYTES = 64 };
enum { TYPE_AT = 4, FLAGS_AT = 8, OFFSET_AT = 24, SIZE_AT = 32, SECTION_BYTES = 64 };
enum { MAGIC_BYTES = 4, CLASS_64_BITS = 2, TYPE_PROGRAM = 1, FLAG_EXECUTABLE = 4 };

enum { CHUNK_BYTES = 16 * 1024 };
/* Disassembling takes far more time and memory than its input, so compressed code may not grow as far as a trace. */
enum { FREE_UNPACKED_BYTES = 2 << 20, MAX_GROWTH = 100 };

static bool read_chunks(const struct amdgpu_image *image, struct input_reader *reader, size_t from, size_t to,
                        tks_error *error)
{
    for (size_t chunk = from / CHUNK_BYTES, end; chunk * CHUNK_BYTES < to; chunk = end + 1) {
        for (end = chunk; end * CHUNK_BYTES < to && !image->is_read[end];)
            end++;
        size_t at = chunk * CHUNK_BYTES, size = MIN(end * CHUNK_BYTES, image->size) - at;
        if (!input_read_exactly(reader, image->bytes + at, size, at, error))
            return false;
        memset(image->is_read + chunk, true, end - chunk);
    }
    return true;
}

static bool holds(const struct amdgpu_image *image, uint64_t offset, uint64_t size)
{
    return offset <= image->size && size <= image->size - offset;
}

static bool read_all_but_code(const struct amdgpu_image *image, struct input_reader *reader, tks_error *error)
{
    uint8_t header[HEADER_BYTES] = {0};
    memcpy(header, image->bytes, MIN(sizeof header, image->size));
    uint64_t table_at = load64(header + TABLE_OFFSET_AT);
    size_t table_size = (size_t)load16(header + SECTION_COUNT_AT) * SECTION_BYTES;
    bool has_table = header[CLASS_AT] == CLASS_64_BITS && holds(image, table_at, table_size);
    if (has_table && !read_chunks(image, reader, (size_t)table_at, (size_t)table_at + table_size, error))
        return false;
    size_t code_at = 0, code_size = 0;
    for (size_t at = 0; has_table && at < table_size; at += SECTION_BYTES) {
        const uint8_t *section = image->bytes + table_at + at;
        uint64_t offset = load64(section + OFFSET_AT), size = load64(section + SIZE_AT);
        bool is_code = load32(section + TYPE_AT) == TYPE_PROGRAM && (load64(section + FLAGS_AT) & FLAG_EXECUTABLE);
        if (is_code && size > code_size && holds(image, offset, size)) {
            code_at = (size_t)offset;
            code_size = (size_t)size;
        }
    }
    return read_chunks(image, reader, 0, code_at, error) &&
           read_chunks(image, reader, code_at + code_size, image->size, error);
}

static bool check_magic(const struct amdgpu_image *image, const uint8_t *start, size_t size, tks_error *error)
{
    return (size >= MAGIC_BYTES && memcmp(start, "\177ELF", MAGIC_BYTES) == 0) ||
           fail(error, TKS_ERROR_INPUT, "%s is not an ELF file", image->input.name);
}

static bool read_to_end(struct amdgpu_image *image, struct window *window, uint64_t stored_size, tks_error *error)
{
    ARRAY(uint8_t) bytes = {0};
    for (size_t size; (size = window_fill(window, 1)) > 0; window->at += size) {
        if (bytes.count >= FREE_UNPACKED_BYTES + MAX_GROWTH * stored_size)
            return fail(error, TKS_ERROR_INPUT,
                        "%s grows by more than the limit of %d times; unpack it yourself if you trust it", window->name,
                        MAX_GROWTH);
        if (!ARRAY_APPEND(&bytes, window->at, size))
            return fail_memory(error);
        image->bytes = bytes.items;
        image->size = bytes.count;
    }
    if (!window_check(window, error))
        return false;
    struct unpack_ending ending = window_unpack_ending(window);
    return ending.kind == UNPACK_WHOLE || fail(error, TKS_ERROR_INPUT, "%s: %s", window->name, ending.text);
}

/* Compressed bytes cannot be read out of order, so all are read at once. */
static bool unpack(struct amdgpu_image *image, uint64_t stored_size, tks_error *error)
{
    struct window window;
    if (!window_open_unpacked(&window, image->input, error))
        return false;
    image->was_compressed = true;
    bool ok = check_magic(image, window.at, (size_t)(window.end - window.at), error) &&
              read_to_end(image, &window, stored_size, error);
    window_close(&window);
    return ok;
}

static bool check_size(const struct input_reader *reader, tks_error *error)
{
    const struct input *input = &reader->input;
    if (reader->size == 0 && input->offset == 0)
        return fail(error, TKS_ERROR_INPUT, "%s is empty", input->name);
    bool states_size = input->size < UINT64_MAX - input->offset;
    if (reader->size == 0 || (states_size && reader->size < input->size))
        return fail(error, TKS_ERROR_INPUT, "%s is cut short", input->name);
    return true;
}

static bool read_image(struct amdgpu_image *image, struct input_reader *reader, tks_error *error)
{
    if (!check_size(reader, error))
        return false;
    if (image->input.packed)
        return unpack(image, input_packed_size(reader), error);
    uint8_t start[MAGIC_BYTES];
    size_t start_size = (size_t)MIN(sizeof start, reader->size);
    if (!input_read_exactly(reader, start, start_size, 0, error))
        return false;
    if (unpack_format_of(start, start_size) != UNPACK_NONE)
        return unpack(image, reader->size, error);
    if (!check_magic(image, start, start_size, error))
        return false;
    if (reader->size > SIZE_MAX / 2)
        return fail_memory(error);
    image->size = (size_t)reader->size;
    /* Pages that are never written take no memory. */
    image->bytes = calloc(image->size, 1);
    image->is_read = calloc(image->size / CHUNK_BYTES + 1, sizeof(bool));
    if (!image->bytes || !image->is_read)
        return fail_memory(error);
    return read_chunks(image, reader, 0, 1, error) && read_all_but_code(image, reader, error);
}

bool amdgpu_image_open(struct amdgpu_image *image, struct input input, tks_error *error)
{
    *image = (struct amdgpu_image){.input = input};
    struct input_reader reader;
    if (!input_open(&reader, input, error))
        return false;
    bool ok = read_image(image, &reader, error);
    input_close(&reader);
    return ok;
}

bool amdgpu_image_read(const struct amdgpu_image *image, const uint8_t *bytes, size_t size, tks_error *error)
{
    size_t from = (size_t)(bytes - image->bytes), first = from / CHUNK_BYTES;
    if (!image->is_read || size == 0 ||
        !memchr(image->is_read + first, false, (from + size - 1) / CHUNK_BYTES - first + 1))
        return true;
    /* A trace can have more code objects than a process may have open files. */
    struct input_reader reader;
    if (!input_open(&reader, image->input, error))
        return false;
    bool ok = read_chunks(image, &reader, from, from + size, error);
    input_close(&reader);
    return ok;
}

void amdgpu_image_free(struct amdgpu_image *image)
{
    free(image->bytes);
    free(image->is_read);
}
