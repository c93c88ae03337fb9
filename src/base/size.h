/* A file counts its bytes in 64 bits, and WebAssembly counts memory in 32. */
#ifndef BASE_SIZE_H
#define BASE_SIZE_H

#include <stddef.h>
#include <stdint.h>

/* A size that memory cannot hold stays one that no allocation gets, also after a little is added to it. A plain cast
 * would cut it to a small one. */
static inline size_t size_clamped(uint64_t size)
{
    const size_t too_large = SIZE_MAX - UINT16_MAX;
    return size < too_large ? (size_t)size : too_large;
}

#endif
