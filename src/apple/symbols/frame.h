/* Functions, frames and stacks with their names. A namer (namer.h) makes and owns them. */
#ifndef APPLE_SYMBOLS_FRAME_H
#define APPLE_SYMBOLS_FRAME_H

#include <stdbool.h>
#include <stdint.h>

/* There is one for each name in each image. */
struct apple_function {
    const char *name;  /* demangled; without a symbol "libdemo.dylib+0x1f40", or the bare address */
    const char *image; /* the name of its file; "" if that is not known */
    uint32_t number;   /* counts a namer's functions from 0 */
    bool is_named;
    bool is_of_system; /* its image is part of the operating system, as far as its path tells */
};

struct apple_frame {
    const struct apple_function *function;
    const char *file; /* NULL if it is not known. Equal paths are one pointer */
    uint32_t line;
    uint64_t address;
    const struct apple_frame *inlined_in; /* NULL unless the compiler inlined this function */
};

/* Deeper stacks lose their outermost frames. */
enum { APPLE_MAX_DEPTH = 4096 };

struct apple_stack {
    uint32_t number; /* counts a namer's stacks from 0 */
    uint32_t depth;
    bool begins_at_start;               /* in dyld's start, as only a main thread does. A lent stack does not say */
    const struct apple_frame *frames[]; /* the innermost first; each inlined one has a place of its own */
};

#endif
