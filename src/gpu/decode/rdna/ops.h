/* What the op of an RDNA INST token means. */
#ifndef GPU_DECODE_RDNA_OPS_H
#define GPU_DECODE_RDNA_OPS_H

#include "gpu/capture/header.h"

enum { RDNA_OP_COUNT = 512 };

enum rdna_effect {
    RDNA_OP_UNKNOWN,
    RDNA_OP_PLAIN,
    RDNA_OP_WRITES_PC,
    RDNA_OP_BARRIER,
    RDNA_OP_TRAP,
    RDNA_OP_TRAP_RETURN,
    RDNA_OP_OTHER_SIMD,
    RDNA_OP_SCALE_LOAD, /* of the WMMA that follows */
    RDNA_OP_REPLAY,
};

struct rdna_op {
    uint8_t effect, category;
    uint16_t cycles;
};

/* Fills the table for one stream, since cycles depend on its header. */
void rdna_make_ops(const struct att_header *header, bool rules_0_1_6, struct rdna_op ops[RDNA_OP_COUNT]);

#endif
