/* The model's hot loops are plain C that the compiler vectorises. Each is built twice, and chosen at run time. */
#ifndef MODEL_VECTORS_H
#define MODEL_VECTORS_H

#include "base/bytes.h"
#include "base/cpu.h"

#include <stdatomic.h>

enum { VECTORS_UNKNOWN, VECTORS_OFF, VECTORS_ON };

extern atomic_int vectors_choice;
int vectors_choose(void);

static inline bool vectors_are_on(void)
{
    int choice = atomic_load_explicit(&vectors_choice, memory_order_relaxed);
    return (LIKELY(choice != VECTORS_UNKNOWN) ? choice : vectors_choose()) == VECTORS_ON;
}

/* The place may lie past the end of what `start` points to. */
static ALWAYS_INLINE void prefetch(const void *start, size_t offset)
{
    __builtin_prefetch((const void *)((uintptr_t)start + offset)); /* NOLINT(performance-no-int-to-ptr) */
}

/* Defines the function `name` from the ALWAYS_INLINE function `name`_loop. It may follow `static`. */
#define DEFINE_WITH_VECTORS(name, parameters, arguments)                                                               \
    void name parameters;                                                                                              \
    CPU_VECTOR_TARGET static void name##_vectors parameters                                                            \
    {                                                                                                                  \
        name##_loop arguments;                                                                                         \
    }                                                                                                                  \
    void name parameters                                                                                               \
    {                                                                                                                  \
        if (vectors_are_on())                                                                                          \
            name##_vectors arguments;                                                                                  \
        else                                                                                                           \
            name##_loop arguments;                                                                                     \
    }                                                                                                                  \
    void name parameters

#endif
