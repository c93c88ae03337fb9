/* What the names of XRT's files, and of the plugin's, say. Letter case does not matter. */
#ifndef NPU_RESULTS_NAMES_H
#define NPU_RESULTS_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define AIE_RESULT_PREFIX "dtrace_dump"

/* JSON or Python. */
bool aie_has_text_result_extension(const char *name);
/* One of those, or a control buffer. */
bool aie_has_result_extension(const char *name);
bool aie_is_result_name(const char *name);
bool aie_is_log_name(const char *name);
/* A script or a log. */
bool aie_is_companion_name(const char *name);

/* Names a run within one process. */
struct aie_run_key {
    int64_t slot, uid;
};

/* Finds "_ctx_<slot>_run_<uid>", and returns what follows it, or NULL. */
const char *aie_run_key_in(const char *name, struct aie_run_key *key);

/* What aie_dtrace_ctx_<slot>_<kernel>_inference_<number><suffix>.ct says. The texts are parts of that name. */
struct aie_inference_name {
    int64_t slot, number;
    const char *kernel, *suffix;
    size_t kernel_length;
};

bool aie_inference_in(const char *name, struct aie_inference_name *parts);

#endif
