#include "gpu/decode/rdna/ops.h"

#include "base/array.h"
#include "gpu/decode/rdna/tokens.h"
#include "tickscope/gpu.h"

enum unit {
    CYCLES,
    RISING, /* cycles for the first op of the range, and one more for each next */
    DOUBLE, /* these three are rates from the header */
    DERATED,
    TRANSCENDENTAL,
};

struct range {
    uint16_t first, last;
    uint8_t versions, effect, category, amount, unit;
};

enum { ALL = V2 | V3 | V4 | V5 };

static const struct range ranges[] = {
    {0, 0, ALL, RDNA_OP_PLAIN, TKS_GPU_SALU, 1, CYCLES},
    {7, 7, ALL, RDNA_OP_PLAIN, TKS_GPU_SALU, 1, CYCLES}, /* no active lanes */
    {5, 5, ALL, RDNA_OP_WRITES_PC, TKS_GPU_SALU, 1, CYCLES},
    {1, 2, ALL, RDNA_OP_PLAIN, TKS_GPU_SMEM, 1, CYCLES},
    {3, 3, ALL, RDNA_OP_PLAIN, TKS_GPU_JUMP, 1, CYCLES},
    {4, 4, ALL, RDNA_OP_PLAIN, TKS_GPU_NEXT, 1, CYCLES},
    {6, 6, ALL, RDNA_OP_TRAP, TKS_GPU_CONTEXT, 1, CYCLES},
    {8, 8, ALL, RDNA_OP_PLAIN, TKS_GPU_CONTEXT, 1, CYCLES}, /* fatal halt */
    {117, 117, ALL, RDNA_OP_TRAP_RETURN, TKS_GPU_NONE, 0, CYCLES},
    {9, 9, ALL, RDNA_OP_PLAIN, TKS_GPU_MESSAGE, 1, CYCLES},
    {19, 19, ALL, RDNA_OP_BARRIER, TKS_GPU_IMMED, 1, CYCLES},
    {10, 10, V2 | V4 | V5, RDNA_OP_PLAIN, TKS_GPU_VALU, 1, CYCLES},
    {10, 10, V3, RDNA_OP_PLAIN, TKS_GPU_VALU, 1, DOUBLE},
    {15, 15, V3, RDNA_OP_PLAIN, TKS_GPU_VALU, 1, DOUBLE},
    {11, 11, ALL, RDNA_OP_PLAIN, TKS_GPU_VALU, 1, TRANSCENDENTAL},
    {12, 12, V2, RDNA_OP_PLAIN, TKS_GPU_VALU, 1, DOUBLE},
    {13, 13, V2, RDNA_OP_PLAIN, TKS_GPU_VALU, 2, DOUBLE},
    {14, 14, V2, RDNA_OP_PLAIN, TKS_GPU_VALU, 4, DOUBLE},
    {15, 15, V2, RDNA_OP_PLAIN, TKS_GPU_VALU, 16, DOUBLE},
    {16, 17, V2, RDNA_OP_PLAIN, TKS_GPU_VALU, 1, DOUBLE},
    {12, 12, V3 | V4 | V5, RDNA_OP_PLAIN, TKS_GPU_VALU, 1, CYCLES},
    {13, 13, V3 | V4 | V5, RDNA_OP_PLAIN, TKS_GPU_VALU, 2, CYCLES},
    {14, 14, V3 | V4 | V5, RDNA_OP_PLAIN, TKS_GPU_VALU, 4, CYCLES},
    {15, 15, V4 | V5, RDNA_OP_PLAIN, TKS_GPU_VALU, 16, CYCLES},
    {16, 17, V3, RDNA_OP_PLAIN, TKS_GPU_VALU, 1, CYCLES},
    {16, 16, V5, RDNA_OP_PLAIN, TKS_GPU_VALU, 32, CYCLES},
    {17, 17, V5, RDNA_OP_PLAIN, TKS_GPU_VALU, 8, CYCLES},
    {18, 18, ALL, RDNA_OP_PLAIN, TKS_GPU_VALU, 1, CYCLES}, /* interpolation */
    {26, 27, V5, RDNA_OP_PLAIN, TKS_GPU_FLAT, 1, RISING},
    {28, 32, V3 | V4 | V5, RDNA_OP_PLAIN, TKS_GPU_FLAT, 2, RISING},
    {30, 34, V2, RDNA_OP_PLAIN, TKS_GPU_FLAT, 1, RISING},
    {35, 35, V2, RDNA_OP_PLAIN, TKS_GPU_VMEM, 1, CYCLES},           /* global or scratch read */
    {36, 40, V2, RDNA_OP_PLAIN, TKS_GPU_VMEM, 1, RISING},           /* write */
    {33, 34, V3 | V4 | V5, RDNA_OP_PLAIN, TKS_GPU_VMEM, 1, RISING}, /* global or scratch read */
    {35, 40, V3 | V4 | V5, RDNA_OP_PLAIN, TKS_GPU_VMEM, 1, RISING}, /* write */
    {41, 41, ALL, RDNA_OP_PLAIN, TKS_GPU_LDS, 1, CYCLES},           /* read */
    {42, 46, ALL, RDNA_OP_PLAIN, TKS_GPU_LDS, 1, RISING},           /* write */
    {47, 48, ALL, RDNA_OP_PLAIN, TKS_GPU_VMEM, 1, RISING},          /* buffer read */
    {49, 54, ALL, RDNA_OP_PLAIN, TKS_GPU_VMEM, 1, RISING},          /* buffer write */
    {55, 66, ALL, RDNA_OP_PLAIN, TKS_GPU_VMEM, 1, RISING},          /* image sample */
    {68, 71, ALL, RDNA_OP_PLAIN, TKS_GPU_VMEM, 1, RISING},          /* image read */
    {72, 78, ALL, RDNA_OP_PLAIN, TKS_GPU_VMEM, 2, RISING},          /* image write */
    {79, 79, V5, RDNA_OP_REPLAY, TKS_GPU_NONE, 0, CYCLES},
    {80, 84, V3 | V4 | V5, RDNA_OP_OTHER_SIMD, TKS_GPU_LDS, 1, RISING},
    {85, 89, V3 | V4 | V5, RDNA_OP_OTHER_SIMD, TKS_GPU_FLAT, 2, RISING},
    {90, 102, V3, RDNA_OP_OTHER_SIMD, TKS_GPU_VMEM, 1, RISING},
    {103, 104, ALL, RDNA_OP_PLAIN, TKS_GPU_BVH, 8, RISING},
    {105, 106, ALL, RDNA_OP_PLAIN, TKS_GPU_BVH, 11, RISING},
    {110, 111, ALL, RDNA_OP_PLAIN, TKS_GPU_LDS, 1, CYCLES},           /* direct and parameter load */
    {112, 113, V2 | V3, RDNA_OP_PLAIN, TKS_GPU_SALU, 1, CYCLES},      /* subvector loop */
    {114, 114, V3 | V4 | V5, RDNA_OP_PLAIN, TKS_GPU_SALU, 1, CYCLES}, /* writes EXEC */
    {115, 116, V3 | V4 | V5, RDNA_OP_PLAIN, TKS_GPU_VALU, 1, RISING}, /* writes EXEC */
    {118, 118, V3, RDNA_OP_PLAIN, TKS_GPU_LDS, 6, CYCLES},            /* BVH stack */
    {118, 118, V4, RDNA_OP_PLAIN, TKS_GPU_BVH, 6, CYCLES},
    {119, 119, V3 | V4 | V5, RDNA_OP_OTHER_SIMD, TKS_GPU_LDS, 6, CYCLES},
    {120, 120, V4 | V5, RDNA_OP_OTHER_SIMD, TKS_GPU_LDS, 10, CYCLES},
    {121, 121, V4, RDNA_OP_PLAIN, TKS_GPU_BVH, 10, CYCLES},
    {122, 122, V4 | V5, RDNA_OP_PLAIN, TKS_GPU_MESSAGE, 1, CYCLES}, /* barrier signal */
    {138, 138, V4 | V5, RDNA_OP_PLAIN, TKS_GPU_MESSAGE, 1, CYCLES}, /* barrier join */
    {135, 137, V4 | V5, RDNA_OP_PLAIN, TKS_GPU_SALU, 1, CYCLES},    /* VGPR allocation */
    {140, 140, V4, RDNA_OP_PLAIN, TKS_GPU_VALU, 8, CYCLES},         /* WMMA */
    {141, 141, V4, RDNA_OP_PLAIN, TKS_GPU_VALU, 16, CYCLES},
    {142, 142, V4, RDNA_OP_PLAIN, TKS_GPU_VALU, 32, CYCLES},
    {143, 143, V4, RDNA_OP_PLAIN, TKS_GPU_VALU, 64, CYCLES},
    {146, 146, V4, RDNA_OP_PLAIN, TKS_GPU_VALU, 1, DOUBLE},
    {147, 147, V4, RDNA_OP_PLAIN, TKS_GPU_VALU, 1, DERATED},
    {150, 151, V4 | V5, RDNA_OP_PLAIN, TKS_GPU_SMEM, 1, CYCLES}, /* prefetch */
    {152, 152, V4 | V5, RDNA_OP_PLAIN, TKS_GPU_SALU, 3, CYCLES}, /* scalar float */
    {153, 153, V4 | V5, RDNA_OP_PLAIN, TKS_GPU_VALU, 1, CYCLES}, /* scalar transcendental */
    {155, 155, V4 | V5, RDNA_OP_PLAIN, TKS_GPU_SALU, 2, CYCLES},
    {156, 156, V4 | V5, RDNA_OP_PLAIN, TKS_GPU_SALU, 5, CYCLES},
    {157, 159, V5, RDNA_OP_PLAIN, TKS_GPU_VMEM, 1, CYCLES}, /* multicast, async load, prefetch */
    {160, 161, V5, RDNA_OP_PLAIN, TKS_GPU_VMEM, 2, CYCLES}, /* async */
    {162, 162, V5, RDNA_OP_PLAIN, TKS_GPU_VMEM, 3, CYCLES},
    {163, 163, V5, RDNA_OP_PLAIN, TKS_GPU_VMEM, 5, CYCLES},
    {169, 169, V5, RDNA_OP_PLAIN, TKS_GPU_VALU, 1, CYCLES},
    {170, 171, V5, RDNA_OP_PLAIN, TKS_GPU_VMEM, 1, CYCLES},    /* tensor */
    {173, 173, V5, RDNA_OP_PLAIN, TKS_GPU_LDS, 1, CYCLES},     /* async barrier */
    {174, 174, V5, RDNA_OP_PLAIN, TKS_GPU_MESSAGE, 1, CYCLES}, /* cluster barrier signal */
    {175, 175, V5, RDNA_OP_PLAIN, TKS_GPU_VALU, 16, CYCLES},
    {176, 176, V5, RDNA_OP_PLAIN, TKS_GPU_VALU, 32, CYCLES},
    {177, 177, V5, RDNA_OP_PLAIN, TKS_GPU_VALU, 16, CYCLES}, /* WMMA */
    {178, 178, V5, RDNA_OP_PLAIN, TKS_GPU_VALU, 8, CYCLES},  /* WMMA */
    {179, 179, V5, RDNA_OP_PLAIN, TKS_GPU_VALU, 16, CYCLES}, /* WMMA */
    {180, 180, V5, RDNA_OP_PLAIN, TKS_GPU_VALU, 1, CYCLES},
    {181, 181, V5, RDNA_OP_PLAIN, TKS_GPU_VALU, 4, CYCLES},
    {182, 182, V5, RDNA_OP_PLAIN, TKS_GPU_VALU, 2, CYCLES},
    {183, 183, V5, RDNA_OP_SCALE_LOAD, TKS_GPU_NONE, 0, CYCLES},
    {184, 184, V5, RDNA_OP_PLAIN, TKS_GPU_VALU, 4, CYCLES}, /* WMMA */
    {187, 187, V5, RDNA_OP_PLAIN, TKS_GPU_VALU, 32, CYCLES},
    {188, 221, V4 | V5, RDNA_OP_OTHER_SIMD, TKS_GPU_VMEM, 1, RISING},
    {222, 255, V4, RDNA_OP_PLAIN, TKS_GPU_VMEM, 1, RISING}, /* block store */
    {222, 511, V5, RDNA_OP_PLAIN, TKS_GPU_VMEM, 1, RISING},
};

void rdna_make_ops(const struct att_header *header, bool rules_0_1_6, struct rdna_op ops[RDNA_OP_COUNT])
{
    const unsigned units[] = {[CYCLES] = 1,
                              [RISING] = 1,
                              [DOUBLE] = header->double_rate,
                              [DERATED] = header->double_rate * header->double_derate,
                              [TRANSCENDENTAL] = header->transcendental_cycles};
    memset(ops, 0, RDNA_OP_COUNT * sizeof *ops);
    for (const struct range *range = ranges; range < ranges + COUNT_OF(ranges); range++) {
        if (!(range->versions >> header->isa & 1))
            continue;
        struct rdna_op op = {range->effect, range->category, (uint16_t)(range->amount * units[range->unit])};
        for (unsigned number = range->first; number <= range->last;
             number++, op.cycles = (uint16_t)(op.cycles + (range->unit == RISING)))
            ops[number] = op;
    }
    if (rules_0_1_6 && header->isa == AMDGPU_GFX11)
        ops[15].cycles = 16; /* double precision, whatever the header's rate */
}
