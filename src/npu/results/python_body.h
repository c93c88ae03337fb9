/* The lines of a Python result. It is read as text and never run: it holds whatever code its script held. */
#ifndef NPU_RESULTS_PYTHON_BODY_H
#define NPU_RESULTS_PYTHON_BODY_H

#include "npu/results/result.h"

struct aie_python_line {
    const char *text;
    size_t number;
};

/* What stands between `if __name__` and `sys.exit(0)`. Zeroed is empty. */
struct aie_python_body {
    char *text;
    ARRAY(struct aie_python_line) lines; /* trimmed, and without comments */
    struct aie_metadata_text metadata_text;
    struct aie_metadata metadata;
};

/* Call aie_python_body_free() also after a failure. */
bool aie_python_body_read(const struct aie_result *result, struct aie_python_body *body, tks_error *error);
void aie_python_body_free(struct aie_python_body *body);

#endif
