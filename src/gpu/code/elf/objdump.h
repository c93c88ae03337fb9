/* Disassembly by running llvm-objdump, for machines that have the program (as ROCm does) and no usable library. */
#ifndef GPU_CODE_OBJDUMP_H
#define GPU_CODE_OBJDUMP_H

#include "gpu/code/encoding.h"
#include "gpu/code/object.h"

struct objdump_line {
    uint64_t address;
    size_t size; /* 0 for a word that it refuses */
    const char *text;
};

/* The output of one run. Zeroed is empty. */
struct objdump_output {
    ARRAY(struct objdump_line) lines;
    ARRAY(char) text;
};

/* Replaces `output` with the code from `start` to `end`. `chip` may be NULL. Fails if the program cannot be run, or
 * does not disassemble this object. */
bool objdump_run(const char *program, const struct amdgpu_object *object, const struct amdgpu_chip *chip,
                 uint64_t start, uint64_t end, struct objdump_output *output, tks_error *error);

/* NULL if no line starts at `address`. */
const struct objdump_line *objdump_line_at(const struct objdump_output *output, uint64_t address);
void objdump_output_free(struct objdump_output *output);

#endif
