/* libdw reads DWARF only from ELF. A dSYM's needs no relocation, so its sections can be put into one as they are. */
#ifndef APPLE_SYMBOLS_DWARF_AS_ELF_H
#define APPLE_SYMBOLS_DWARF_AS_ELF_H

#include "apple/symbols/macho.h"

/* A new buffer of `*size` bytes, or NULL with an error. Only a build with libdw has this. */
char *dwarf_as_elf(const struct macho_image *image, const struct macho_contents *contents, size_t *size,
                   tks_error *error);

#endif
