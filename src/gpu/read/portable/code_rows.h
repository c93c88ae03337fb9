/* The rows of a portable copy's index that hold functions, with their instructions and source lines. */
#ifndef GPU_READ_PORTABLE_CODE_ROWS_H
#define GPU_READ_PORTABLE_CODE_ROWS_H

#include "gpu/capture/library.h"
#include "gpu/capture/portable.h"

struct att_numbered_frame {
    const tks_source_frame *frame;
    unsigned depth;
};

/* Set the library and zero the rest. */
struct att_code_rows {
    struct att_library *library;
    ARRAY(struct att_numbered_frame) frames;
    amdgpu_instructions instructions; /* of the next function */
    ARRAY(const struct amdgpu_function *) functions;
};

/* As att_row_fn, for frames, instructions and functions. */
bool att_take_code_row(struct att_code_rows *code, enum att_row_kind kind, const struct att_cell *cells,
                       tks_error *error);
bool att_take_origin_row(struct att_code_rows *code, const struct att_capture *capture, const struct att_cell *cells,
                         tks_error *error);
void att_code_rows_free(struct att_code_rows *code);

#endif
