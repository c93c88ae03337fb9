/* What a browser can open. docs/html.md gives these figures too. */
#ifndef HTML_LIMITS_H
#define HTML_LIMITS_H

#include <stdint.h>

/* A string of V8 has at most 2^29 - 24 characters, and base64 takes 4 for 3 bytes. So this much always fits, with a
 * tenth to spare, even if it is one file that does not compress. */
#define HTML_MAX_BYTES UINT64_C(360000000)

/* WebAssembly addresses 4 GiB. A quarter is left for the engine itself, for replies, and for the gaps in its heap. */
#define HTML_MAX_MEMORY (UINT64_C(3) * 1000 * 1000 * 1000)

#define HTML_WAYS_ROUND                                                                                                \
    "Choose a part with --dispatch, --engine or --run, open it with `tickscope view`, or export it with --format "     \
    "perfetto"

#endif
