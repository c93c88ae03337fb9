/* cmocka, and what the unit tests share. Include it last: cmocka's fail() has the name of ours. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>
#undef fail

static inline uint32_t unit_random(uint64_t *seed)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*seed >> 32);
}

struct unit_file {
    char path[40];
};

/* A new file with this content, for the caller to unlink. */
static inline struct unit_file unit_write_file(const void *bytes, size_t size)
{
    struct unit_file file = {"/tmp/tickscope-unit-XXXXXX"};
    int descriptor = mkstemp(file.path);
    assert_int_equal(write(descriptor, bytes, size), size);
    close(descriptor);
    return file;
}

#endif
