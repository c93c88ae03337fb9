/* The values in the rows of xctrace's XML. An element is named after its type. The first of equal values has an `id`,
 * and the later ones are empty and have that as their `ref`. */
#ifndef APPLE_INSTRUMENTS_XCTRACE_VALUES_H
#define APPLE_INSTRUMENTS_XCTRACE_VALUES_H

#include "apple/instruments/recording.h"
#include "text/xml_read.h"

/* An element that is open, with what its children have said. */
struct xctrace_element {
    uint64_t id, reference;
    bool has_id, is_reference;
    struct out shown; /* the text for people in its `fmt` */

    const struct field *tid, *pid, *process, *path, *stack, *addresses, *pc;
    struct xctrace_part {
        const char *name, *image, *file;
        uint32_t line;
        uint64_t address, image_start;
        bool has_uuid;
        uint8_t uuid[16];
        const struct apple_frame *frame;
    } part; /* of a frame, a binary or a source */
};

/* Zeroed but for `recording` is empty. */
struct xctrace_values {
    struct recording *recording;
    struct xctrace_element open[XML_MAX_DEPTH];
    struct id_map fields, parts; /* by id */
    bool has_warned;
    struct arena arena;
};

/* `depth` must be 1 or more. An error stays in the recording's source. */
void xctrace_begin_value(struct xctrace_values *values, const char *name, const char **attributes, unsigned depth);
/* NULL if it has no value. */
const struct field *xctrace_end_value(struct xctrace_values *values, const char *name, const char *text,
                                      unsigned depth);
void xctrace_values_free(struct xctrace_values *values);

#endif
