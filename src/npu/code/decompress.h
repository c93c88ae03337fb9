/* Compressed ELF sections. */
#ifndef NPU_CODE_DECOMPRESS_H
#define NPU_CODE_DECOMPRESS_H

#include "base/bytes.h"
#include "base/error.h"

enum { AIE_COMPRESSION_HEADER = 12 };

static inline uint32_t aie_unpacked_size(const uint8_t header[AIE_COMPRESSION_HEADER])
{
    return load32(header + 4);
}

/* `packed` starts with an Elf32_Chdr. Returns new bytes with a zero after them, or NULL. `what` is for messages. */
char *aie_decompress(const uint8_t *packed, size_t packed_size, size_t *size, const char *what, tks_error *error);

#endif
