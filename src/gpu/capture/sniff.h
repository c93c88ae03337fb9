/* What the first bytes of a file say, for one whose name does not tell. They may be compressed. */
#ifndef GPU_CAPTURE_SNIFF_H
#define GPU_CAPTURE_SNIFF_H

#include "os/input.h"

enum att_content {
    ATT_CONTENT_STREAM,
    ATT_CONTENT_PC_SAMPLES,
    ATT_CONTENT_LISTING,
    ATT_CONTENT_CODE_OBJECT,
    ATT_CONTENT_DATABASE,
    ATT_CONTENT_FOREIGN
};

/* `*size` is the file's as it is stored. */
bool att_sniff(struct input input, uint64_t *size, enum att_content *content, tks_error *error);

/* Stricter, for a file that the user did not name. */
bool att_is_surely_stream(struct input input, tks_error *error);

#endif
