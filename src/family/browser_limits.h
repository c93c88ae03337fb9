/* What a browser can open as an HTML page. docs/html.md gives these figures too. */
#ifndef FAMILY_BROWSER_LIMITS_H
#define FAMILY_BROWSER_LIMITS_H

#include <stdint.h>

/* A string of V8 has at most 2^29 - 24 characters, and base64 takes 4 for 3 bytes. So this much always fits, with a
 * tenth to spare, even if it is one file that does not compress. */
#define BROWSER_MAX_BYTES UINT64_C(360000000)

/* WebAssembly addresses 4 GiB. A good quarter is left for the engine itself, for replies, and for gaps in its heap. */
#define BROWSER_MAX_MEMORY UINT64_C(3000000000)

/* The memory that the viewer's model and the analyses need together, at most. */
enum {
    BROWSER_BYTES_FOR_AN_INSTRUCTION = 80,   /* 10 in the model, and up to 70 in the analyses */
    BROWSER_BYTES_FOR_A_KDEBUG_RECORD = 200, /* a trace of context switches needs most */
    BROWSER_BYTES_FOR_A_ROW = 100,           /* of a table of Instruments, without its fields */
    BROWSER_BYTES_FOR_A_FIELD = 16,
};

#endif
