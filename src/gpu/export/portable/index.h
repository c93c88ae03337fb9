/* Writing the index of a portable copy (gpu/capture/portable.h). */
#ifndef GPU_EXPORT_PORTABLE_INDEX_H
#define GPU_EXPORT_PORTABLE_INDEX_H

#include "base/out.h"
#include "gpu/read/reader.h"

struct portable_contents {
    struct att_reader *reader;
    const struct att_answers *answers;       /* one for each dispatch */
    const struct att_listing *given_listing; /* the user's, if wave files may need it; else NULL */
    size_t function_count;                   /* writing sets it */
};

/* A lack of memory stays in `out`. */
void portable_write_index(struct portable_contents *contents, struct out *out);

#endif
