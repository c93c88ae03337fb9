#include "gpu/decode/rdna/tokens.h"

#include "base/array.h"

#include <pthread.h>

struct layout {
    uint8_t kind, versions;
    const char *prefix; /* most significant bit first */
    uint8_t bits;
    uint8_t delta_low, delta_high; /* both 0: no delta */
    uint8_t delta_bias;
};

enum { ALL = V2 | V3 | V4 | V5, UP_TO_V4 = V2 | V3 | V4 };

/* Where two rows match, the later wins. */
static const struct layout layouts[] = {
    {RDNA_NOP, UP_TO_V4, "0000", 4, 0, 0, 0},
    {RDNA_NOP, V5, "0000", 8, 0, 0, 0},
    {RDNA_IGNORED, UP_TO_V4, "1000", 8, 4, 7, 4}, /* TIME */
    {RDNA_IGNORED, V5, "1000", 8, 4, 7, 1},       /* TIME */
    {RDNA_IGNORED, V5, "1110", 8, 4, 7, 1},       /* TIME */
    {RDNA_IGNORED, UP_TO_V4, "1110", 8, 4, 5, 0}, /* ALU_EXEC */
    {RDNA_IGNORED, UP_TO_V4, "1111", 8, 4, 5, 0}, /* MEM_EXEC */
    {RDNA_VALU, UP_TO_V4, "011", 12, 3, 5, 0},
    {RDNA_VALU_RECENT, V5, "011", 8, 4, 5, 1},
    {RDNA_INST, V2 | V3, "010", 20, 4, 6, 0},
    {RDNA_INST, V4, "010", 20, 3, 5, 0},
    {RDNA_INST, V5, "0010", 24, 4, 5, 0},
    {RDNA_IMMED_ONE, UP_TO_V4, "1101", 12, 4, 6, 0},
    {RDNA_IMMED_ONE, V5, "1101", 16, 7, 9, 0},
    {RDNA_IMMED_MASK, ALL, "00100", 24, 5, 7, 0},
    {RDNA_READY, ALL, "10100", 24, 5, 7, 0},
    {RDNA_NEW_PC, V2 | V3, "0100001", 64, 8, 10, 0},
    {RDNA_NEW_PC, V4 | V5, "0100001", 72, 8, 10, 0},
    {RDNA_WAVE_START, ALL, "01100", 32, 5, 6, 0},
    {RDNA_WAVE_START, V2 | V3, "11100", 48, 5, 6, 0},
    {RDNA_WAVE_START, V4 | V5, "11100", 40, 5, 6, 0},
    {RDNA_SPARE, V2 | V3, "00101", 20, 5, 7, 0}, /* WAVE_ALLOC */
    {RDNA_SPARE, V4 | V5, "00101", 24, 5, 7, 0},
    {RDNA_WAVE_END, UP_TO_V4, "10101", 20, 5, 7, 0},
    {RDNA_WAVE_END, V5, "1000001", 24, 7, 9, 0},
    {RDNA_SHADERDATA, UP_TO_V4, "00110", 52, 5, 7, 0},
    {RDNA_SHADERDATA, UP_TO_V4, "10110", 28, 5, 7, 0},
    {RDNA_SHADERDATA_WIDE, V4 | V5, "0000110", 56, 7, 9, 0},
    {RDNA_SHADERDATA_WIDE, V4 | V5, "1000110", 32, 7, 9, 0},
    {RDNA_IGNORED, V4 | V5, "1100110", 24, 7, 9, 0}, /* EXEC_COUNT1 */
    {RDNA_IGNORED, V4 | V5, "010110", 48, 6, 8, 0},  /* EXEC_COUNT3 */
    {RDNA_IGNORED, V5, "00100110", 24, 8, 9, 0},     /* LDS_CONFIG */
    {RDNA_IGNORED, V5, "10100110", 16, 8, 15, 0},    /* TIME_MEDIUM */
    {RDNA_SPARE, V2, "0110001", 64, 7, 8, 0},        /* UTIL */
    {RDNA_SPARE, V3 | V4 | V5, "0110001", 48, 7, 8, 0},
    {RDNA_MISC, UP_TO_V4, "1010001", 24, 7, 15, 0},
    {RDNA_MISC, V5, "1010001", 24, 7, 9, 0},
    {RDNA_IGNORED, ALL, "01100001", 24, 8, 10, 0}, /* EVENT */
    {RDNA_SPARE, ALL, "11100001", 32, 8, 10, 0},   /* EVENT_SYNC */
    {RDNA_REG, ALL, "1001", 64, 4, 6, 0},
    {RDNA_IGNORED, ALL, "1110001", 64, 7, 9, 0}, /* REG_INIT */
    {RDNA_STAMP, V2 | V4 | V5, "0000001", 64, 0, 0, 0},
    {RDNA_STAMP, V3, "0000001", 48, 0, 0, 0},
    {RDNA_IGNORED, ALL, "0010001", 64, 0, 0, 0}, /* HEADER */
};

static struct rdna_shape shape_of(const struct layout *layout, unsigned byte, enum amdgpu_isa isa)
{
    struct rdna_shape shape = {
        .bits = layout->bits,
        .kind = layout->kind,
        .delta_shift = layout->delta_low,
        .delta_bias = layout->delta_bias,
        .delta_mask = (uint16_t)(layout->delta_high ? (2u << (layout->delta_high - layout->delta_low)) - 1 : 0),
        .is_kept = layout->kind > RDNA_IGNORED,
    };
    if (shape.kind == RDNA_VALU_RECENT && byte >> 4 >= 12)
        shape.delta_mask = 1; /* the last codes give up a bit of delta to reach older waves */
    shape.is_awkward = layout->delta_high >= 12 || shape.kind == RDNA_STAMP || rdna_is_early(&shape, isa) ||
                       rdna_has_extension(&shape);
    return shape;
}

static struct rdna_shape shapes_by_isa[AMDGPU_ISA_COUNT][256];

static void make_shapes(void)
{
    for (enum amdgpu_isa isa = AMDGPU_GFX10; isa < AMDGPU_ISA_COUNT; isa++) {
        struct rdna_shape *shapes = shapes_by_isa[isa];
        for (unsigned byte = 0; byte < 256; byte++)
            shapes[byte] = (struct rdna_shape){.bits = isa == AMDGPU_GFX1250 ? 8 : 4, .is_awkward = true};
        for (const struct layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++) {
            if (!(layout->versions >> isa & 1))
                continue;
            unsigned step = 1u << strlen(layout->prefix);
            for (unsigned byte = (unsigned)strtoul(layout->prefix, NULL, 2); byte < 256; byte += step)
                shapes[byte] = shape_of(layout, byte, isa);
        }
    }
}

const struct rdna_shape *rdna_shapes(enum amdgpu_isa isa)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_shapes);
    return shapes_by_isa[isa];
}
