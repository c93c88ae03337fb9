/* Reading one .att file: telling its family, running that decoder, and wording what is wrong with the file. */
#ifndef GPU_READ_RAW_H
#define GPU_READ_RAW_H

#include "gpu/capture/dispatch_code.h"
#include "gpu/decode/sink.h"

#include <stdatomic.h>

struct att_raw_options {
    tks_gpu_rules rules;
    bool stitches; /* false: only the kernels' names are wanted */
    atomic_uint *spare_threads;
};

/* Decodes the file into `sink`. All that goes wrong ends up there. */
void att_raw_read(const struct att_file *file, struct att_code *code, struct att_raw_options options,
                  struct att_sink *sink);

#endif
