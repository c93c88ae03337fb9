#include "aie/decompress.h"

#include "base/bytes.h"

#include <dlfcn.h>

enum { HEADER_BYTES = 12, METHOD_ZLIB = 1, METHOD_ZSTD = 2, MAX_BYTES = 1 << 30 };

static bool run_zlib(void *symbol, char *to, size_t size, const uint8_t *from, size_t from_size)
{
    int (*uncompress)(char *, unsigned long *, const uint8_t *, unsigned long);
    memcpy(&uncompress, &symbol, sizeof symbol);
    unsigned long made = size;
    return uncompress(to, &made, from, from_size) == 0 && made == size;
}

static bool run_zstd(void *symbol, char *to, size_t size, const uint8_t *from, size_t from_size)
{
    size_t (*decompress)(void *, size_t, const void *, size_t);
    memcpy(&decompress, &symbol, sizeof symbol);
    return decompress(to, size, from, from_size) == size;
}

static const struct method {
    const char *libraries[2], *symbol;
    bool (*run)(void *symbol, char *to, size_t size, const uint8_t *from, size_t from_size);
} methods[] = {
    [METHOD_ZLIB] = {{"libz.so.1", "libz.1.dylib"}, "uncompress", run_zlib},
    [METHOD_ZSTD] = {{"libzstd.so.1", "libzstd.1.dylib"}, "ZSTD_decompress", run_zstd},
};

static bool unpack(const struct method *method, char *to, size_t size, const uint8_t *from, size_t from_size,
                   const char *what, tks_error *error)
{
    void *library = NULL;
    for (size_t i = 0; !library && i < COUNT_OF(method->libraries); i++)
        library = dlopen(method->libraries[i], RTLD_NOW | RTLD_LOCAL);
    void *symbol = library ? dlsym(library, method->symbol) : NULL;
    bool ok = symbol && method->run(symbol, to, size, from, from_size);
    if (library)
        dlclose(library);
    if (!symbol)
        return fail(error, TKS_ERROR_IO, "%s is compressed; install %s to read it", what, method->libraries[0]);
    return ok || fail(error, TKS_ERROR_INPUT, "%s is compressed, and damaged", what);
}

char *aie_decompress(const uint8_t *packed, size_t packed_size, size_t *size, const char *what, tks_error *error)
{
    uint32_t method = packed_size >= HEADER_BYTES ? load32(packed) : 0;
    if (method != METHOD_ZLIB && method != METHOD_ZSTD) {
        fail(error, TKS_ERROR_INPUT, "%s is compressed by method %u, which is neither zlib nor zstd", what, method);
        return NULL;
    }
    *size = load32(packed + 4);
    if (*size > MAX_BYTES) {
        fail(error, TKS_ERROR_INPUT, "%s is compressed, and unpacks to more than the limit of 1 GiB", what);
        return NULL;
    }
    char *bytes = calloc(*size + 1, 1);
    if (bytes ? unpack(&methods[method], bytes, *size, packed + HEADER_BYTES, packed_size - HEADER_BYTES, what, error)
              : fail_memory(error))
        return bytes;
    free(bytes);
    return NULL;
}
