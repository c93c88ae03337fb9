/* An instruction, explained to a reader. The functions that write append to `out`. */
#ifndef GPU_CODE_HELP_HELP_H
#define GPU_CODE_HELP_HELP_H

#include "base/out.h"
#include "gpu/code/chip.h"

struct amdgpu_target {
    enum amdgpu_isa isa;
    const struct amdgpu_chip *chip; /* may be NULL */
    unsigned lanes;                 /* 0 if the size of a wave is not known */
};

/* From purpose.c: what the first mnemonic of the text does. False if only its family is known, or not even that. */
bool amdgpu_write_purpose(struct out *out, const char *text);

/* From waits.c: a line for each operand of a wait or a scheduling hint, and nothing for other instructions. */
void amdgpu_write_operand_notes(struct out *out, enum amdgpu_isa isa, const char *text);
/* The counters that it raises, if any. */
void amdgpu_write_counters(struct out *out, enum amdgpu_isa isa, const char *text);

/* From timing.c. Both say "not known" where that is so. */
const char *amdgpu_pipe_of(enum amdgpu_isa isa, const char *text);
void amdgpu_write_cycles(struct out *out, struct amdgpu_target target, const char *text);
/* What a record's duration is without its stall, such as "issue". NULL for a wait, whose record is all waiting. */
const char *amdgpu_recorded_time(enum amdgpu_isa isa, const char *text);

#endif
