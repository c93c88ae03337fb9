/* Makes a script's control buffer, word for word as XRT does. */
#ifndef NPU_SCRIPT_COMPILE_H
#define NPU_SCRIPT_COMPILE_H

#include "npu/script/script.h"

struct aie_control_buffer {
    ARRAY(uint32_t) words;
    size_t *actions; /* for each probe, the word at which its actions start; 0 if it is left out */
};

/* The script must be checked and sound. Call aie_control_buffer_free() also after a failure. */
bool aie_compile(struct aie_script *script, uint64_t address, struct aie_control_buffer *buffer, tks_error *error);
void aie_control_buffer_free(struct aie_control_buffer *buffer);

#endif
