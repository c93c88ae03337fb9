/* The three structs of Arrow's C data and stream interfaces. The specification fixes their layout, and asks each
 * project to declare them itself. */
#ifndef NATIVE_ARROW_INTERFACE_H
#define NATIVE_ARROW_INTERFACE_H

#include <stdint.h>

enum { ARROW_FLAG_NULLABLE = 2 };

/* In all three, `release` is NULL once the struct has been released, or its content moved to another one. */
struct ArrowSchema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct ArrowSchema **children, *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct ArrowArray **children, *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};

/* The first two return 0 or an errno value. */
struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};

#endif
