/* The opcodes of Python's pickles: what follows each, and what it does. */
#ifndef GPU_CAPTURE_CONTAINER_PICKLE_OPCODES_H
#define GPU_CAPTURE_CONTAINER_PICKLE_OPCODES_H

#include <stdint.h>

enum pickle_action {
    PICKLE_UNKNOWN_OPCODE,
    PICKLE_IGNORE,
    PICKLE_STOP,
    PICKLE_MARK,
    PICKLE_DROP,
    PICKLE_POP, /* a value or a mark */
    PICKLE_DUPLICATE,
    PICKLE_PUT,
    PICKLE_MEMOIZE,
    PICKLE_GET,
    PICKLE_SET_ITEMS,
    PICKLE_BUILD,
    /* The rest replace what they take with one new value. */
    PICKLE_MAKE_OTHER,
    PICKLE_MAKE_FALSE,
    PICKLE_MAKE_TRUE,
    PICKLE_MAKE_UNSIGNED,
    PICKLE_MAKE_SIGNED,
    PICKLE_MAKE_LONG,
    PICKLE_MAKE_TEXT,
    PICKLE_MAKE_BYTES,
    PICKLE_MAKE_SKIPPED, /* from as many bytes as its number says */
    PICKLE_MAKE_TUPLE,
    PICKLE_MAKE_DICTIONARY,
    PICKLE_MAKE_NAMED_GLOBAL, /* from two lines of text */
    PICKLE_MAKE_STACK_GLOBAL,
    PICKLE_MAKE_INSTANCE,
    PICKLE_MAKE_CALL_RESULT,
};

enum { PICKLE_UP_TO_MARK = 0xff };

struct pickle_opcode {
    uint8_t action;
    uint8_t number_bytes; /* of the little-endian number that follows it */
    uint8_t taken;        /* values that it takes off the stack, or PICKLE_UP_TO_MARK */
};

extern const struct pickle_opcode pickle_opcodes[256];

#endif
