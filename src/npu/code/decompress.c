#include "npu/code/decompress.h"

#include "os/unpack.h"

enum { METHOD_ZLIB = 1, METHOD_ZSTD = 2, MAX_BYTES = 1 << 30 };

/* `to` has room for one byte more than `size`, to notice that there is too much. */
static bool unpack(uint32_t method, struct unpack_input from, char *to, size_t size, const char *what, tks_error *error)
{
    struct unpacker *unpacker = unpacker_open(method == METHOD_ZLIB ? UNPACK_ZLIB : UNPACK_ZSTD, from, error);
    if (!unpacker)
        return false;
    size_t made = 0;
    while (made <= size) {
        size_t got = unpacker_read(unpacker, (uint8_t *)to + made, size + 1 - made);
        if (got == 0)
            break;
        made += got;
    }
    struct unpack_ending ending = unpacker_ending(unpacker);
    unpacker_close(unpacker);
    if (ending.kind == UNPACK_NO_MEMORY)
        return fail_memory(error);
    bool ok = made == size && ending.kind == UNPACK_WHOLE;
    return ok || fail(error, TKS_ERROR_INPUT, "%s is compressed, and damaged", what);
}

char *aie_decompress(const uint8_t *packed, size_t packed_size, size_t *size, const char *what, tks_error *error)
{
    uint32_t method = packed_size >= AIE_COMPRESSION_HEADER ? load32(packed) : 0;
    if (method != METHOD_ZLIB && method != METHOD_ZSTD) {
        fail(error, TKS_ERROR_INPUT, "%s is compressed by method %u, which is neither zlib nor zstd", what, method);
        return NULL;
    }
    *size = aie_unpacked_size(packed);
    if (*size > MAX_BYTES) {
        fail(error, TKS_ERROR_INPUT, "%s is compressed, and unpacks to more than the limit of 1 GiB", what);
        return NULL;
    }
    char *bytes = calloc(*size + 1, 1);
    if (!bytes) {
        fail_memory(error);
        return NULL;
    }
    struct unpack_input input = {.bytes = packed + AIE_COMPRESSION_HEADER,
                                 .size = packed_size - AIE_COMPRESSION_HEADER};
    if (unpack(method, input, bytes, *size, what, error))
        return bytes;
    free(bytes);
    return NULL;
}
