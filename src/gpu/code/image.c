#include "gpu/code/image.h"

#include "os/window.h"

#include <libelf.h>
#include <string.h>
#include <unistd.h>

enum { CHUNK_BYTES = 16 * 1024 };
/* Disassembling takes far more time and memory than its input, so compressed code may not grow as far as a trace. */
enum { FREE_UNPACKED_BYTES = 2 << 20, MAX_GROWTH = 100 };

static bool read_chunks(const struct amdgpu_image *image, int descriptor, size_t from, size_t to, tks_error *error)
{
    for (size_t chunk = from / CHUNK_BYTES, end; chunk * CHUNK_BYTES < to; chunk = end + 1) {
        for (end = chunk; end * CHUNK_BYTES < to && !image->is_read[end];)
            end++;
        size_t at = chunk * CHUNK_BYTES, size = MIN(end * CHUNK_BYTES, image->size) - at;
        if (!file_read_exactly(descriptor, image->bytes + at, size, image->offset + at, image->path, error))
            return false;
        memset(image->is_read + chunk, true, end - chunk);
    }
    return true;
}

static bool holds(const struct amdgpu_image *image, uint64_t offset, uint64_t size)
{
    return offset <= image->size && size <= image->size - offset;
}

static bool read_all_but_code(const struct amdgpu_image *image, int descriptor, tks_error *error)
{
    Elf64_Ehdr header = {0};
    memcpy(&header, image->bytes, MIN(sizeof header, image->size));
    size_t table_size = header.e_shnum * sizeof(Elf64_Shdr);
    bool has_table = header.e_ident[EI_CLASS] == ELFCLASS64 && holds(image, header.e_shoff, table_size);
    if (has_table && !read_chunks(image, descriptor, header.e_shoff, header.e_shoff + table_size, error))
        return false;
    Elf64_Shdr code = {0}, section;
    for (size_t at = 0; has_table && at < table_size; at += sizeof section) {
        memcpy(&section, image->bytes + header.e_shoff + at, sizeof section);
        if (section.sh_type == SHT_PROGBITS && (section.sh_flags & SHF_EXECINSTR) && section.sh_size > code.sh_size &&
            holds(image, section.sh_offset, section.sh_size))
            code = section;
    }
    return read_chunks(image, descriptor, 0, code.sh_offset, error) &&
           read_chunks(image, descriptor, code.sh_offset + code.sh_size, image->size, error);
}

static bool check_magic(const struct amdgpu_image *image, const uint8_t *start, size_t size, tks_error *error)
{
    return (size >= SELFMAG && memcmp(start, ELFMAG, SELFMAG) == 0) ||
           fail(error, TKS_ERROR_INPUT, "%s is not an ELF file", image->path);
}

static bool unpack(struct amdgpu_image *image, uint64_t stored_size, tks_error *error)
{
    struct window window;
    if (!window_open_unpacked(&window, input_of_file(image->path), error))
        return false;
    ARRAY(uint8_t) bytes = {0};
    bool ok = check_magic(image, window.at, (size_t)(window.end - window.at), error);
    for (size_t size; ok && (size = window_fill(&window, 1)) > 0; window.at += size)
        ok = bytes.count < FREE_UNPACKED_BYTES + MAX_GROWTH * stored_size
                 ? ARRAY_APPEND(&bytes, window.at, size) || fail_memory(error)
                 : fail(error, TKS_ERROR_INPUT,
                        "%s grows by more than the limit of %d times; unpack it yourself if you trust it", image->path,
                        MAX_GROWTH);
    struct unpack_ending ending = window_unpack_ending(&window);
    ok = ok && window_check(&window, error) &&
         (ending.kind == UNPACK_WHOLE || fail(error, TKS_ERROR_INPUT, "%s: %s", image->path, ending.text));
    window_close(&window);
    *image = (struct amdgpu_image){image->path, .bytes = bytes.items, bytes.count, .was_compressed = true};
    return ok;
}

static bool read_image(struct amdgpu_image *image, int descriptor, uint64_t file_size, tks_error *error)
{
    if (image->size == 0 && image->offset < file_size)
        image->size = file_size - image->offset;
    if (image->offset >= file_size || image->size > file_size - image->offset)
        return fail(error, TKS_ERROR_INPUT, "%s is %s", image->path, file_size ? "cut short" : "empty");
    uint8_t start[SELFMAG];
    size_t start_size = MIN(sizeof start, image->size);
    if (!file_read_exactly(descriptor, start, start_size, image->offset, image->path, error))
        return false;
    if (image->size == file_size && unpack_format_of(start, start_size) != UNPACK_NONE)
        return unpack(image, file_size, error);
    if (!check_magic(image, start, start_size, error))
        return false;
    /* Pages that are never written take no memory. */
    image->bytes = calloc(image->size, 1);
    image->is_read = calloc(image->size / CHUNK_BYTES + 1, sizeof(bool));
    if (!image->bytes || !image->is_read)
        return fail_memory(error);
    return read_chunks(image, descriptor, 0, 1, error) && read_all_but_code(image, descriptor, error);
}

bool amdgpu_image_open(struct amdgpu_image *image, const char *path, uint64_t offset, uint64_t size, tks_error *error)
{
    *image = (struct amdgpu_image){path, offset, .size = size};
    uint64_t file_size;
    int descriptor = file_open_regular(path, &file_size, error);
    if (descriptor < 0)
        return false;
    bool ok = read_image(image, descriptor, file_size, error);
    close(descriptor);
    return ok;
}

bool amdgpu_image_read(const struct amdgpu_image *image, const uint8_t *bytes, size_t size, tks_error *error)
{
    size_t from = (size_t)(bytes - image->bytes), first = from / CHUNK_BYTES;
    if (!image->is_read || size == 0 ||
        !memchr(image->is_read + first, false, (from + size - 1) / CHUNK_BYTES - first + 1))
        return true;
    /* A trace can have more code objects than a process may have open files. */
    uint64_t file_size;
    int descriptor = file_open_regular(image->path, &file_size, error);
    if (descriptor < 0)
        return false;
    bool ok = read_chunks(image, descriptor, from, from + size, error);
    close(descriptor);
    return ok;
}

void amdgpu_image_free(struct amdgpu_image *image)
{
    free(image->bytes);
    free(image->is_read);
}
