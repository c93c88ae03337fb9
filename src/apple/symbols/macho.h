/* Mach-O files: programs, libraries, and the file in a dSYM. Only 64-bit images are read. */
#ifndef APPLE_SYMBOLS_MACHO_H
#define APPLE_SYMBOLS_MACHO_H

#include "apple/symbols/table.h"
#include "base/arena.h"
#include "os/input.h"

struct macho_section {
    char name[SEGMENT_NAME_BYTES + 1]; /* "__debug_info" */
    uint64_t offset, size;
};

/* One image. A fat file has one for each processor. */
struct macho_image {
    struct input input;
    uint8_t uuid[16];
    bool has_dwarf;
};

typedef ARRAY(struct macho_image) macho_images;

/* Appends the images that have a UUID. A file of another kind has none, and is no error. */
bool macho_find_images(struct input file, macho_images *images, tks_error *error);

struct macho_contents {
    struct symbol_table table; /* its segments, and the functions of its symbol table */
    ARRAY(struct macho_section) dwarf_sections;
    uint8_t *names; /* of the functions */
};

/* `contents` must be zeroed, and be freed either way. */
bool macho_read(const struct macho_image *image, struct macho_contents *contents, tks_error *error);
void macho_contents_free(struct macho_contents *contents);

#endif
