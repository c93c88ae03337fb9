/* Compressed ELF sections. */
#ifndef AIE_DECOMPRESS_H
#define AIE_DECOMPRESS_H

#include "base/error.h"

/* `packed` starts with an Elf32_Chdr. Returns new bytes with a zero after them, or NULL. `what` is for messages. */
char *aie_decompress(const uint8_t *packed, size_t packed_size, size_t *size, const char *what, tks_error *error);

#endif
