/* Writing and reading the rows of a portable copy's index, whatever they mean. */
#ifndef GPU_CAPTURE_PORTABLE_ROWS_H
#define GPU_CAPTURE_PORTABLE_ROWS_H

#include "gpu/capture/portable.h"
#include "os/input.h"
#include "text/json_write.h"

/* Set the first two and zero the rest. A failure stays in the JSON's output. */
struct att_row_writer {
    struct json_writer *json; /* inside the index's array */
    const char *root;
    struct out scratch; /* free it */
};

void att_write_row(struct att_row_writer *writer, enum att_row_kind kind, const struct att_cell *cells);

/* The cells are those of the kind's layout, and their texts last until it returns. Paths still have their marks.
 * If it returns false and leaves `error` alone, the row makes no sense. */
typedef bool att_row_fn(void *user, enum att_row_kind kind, const struct att_cell *cells, tks_error *error);

bool att_read_rows(struct input index, att_row_fn *take, void *user, tks_error *error);

#endif
