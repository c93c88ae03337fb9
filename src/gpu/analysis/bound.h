/* What a loop asks of each pipe, and what bounds it. A kernel's whole waves are measured as one iteration each. */
#ifndef GPU_ANALYSIS_BOUND_H
#define GPU_ANALYSIS_BOUND_H

#include <stdbool.h>

enum gpu_unit { UNIT_MATRIX, UNIT_VECTOR, UNIT_LDS, UNIT_MEMORY, UNIT_SCALAR, UNIT_COUNT, UNIT_NONE = UNIT_COUNT };

/* In the order of the units, so that a unit is also the index of its instructions. */
enum gpu_mix { MIX_MATRIX, MIX_VECTOR, MIX_LDS, MIX_MEMORY, MIX_SCALAR, MIX_OTHER, MIX_COUNT };

/* What instructions do, added up. */
struct gpu_demand {
    double mix[MIX_COUNT];
    double cycles[UNIT_COUNT];  /* for which they hold each unit at least */
    double flops, matrix_flops; /* the first includes the second */
    double loaded, stored;      /* bytes */
    double streamed;            /* those of both that are marked non-temporal */
    double flight_cycles, flight_byte_cycles;
};

struct gpu_bound {
    struct gpu_demand demand;            /* of one wave in one iteration */
    double cycles;                       /* of that iteration */
    double waves_per_simd, waves_per_cu; /* that are in the loop at a time */
    /* The least cycles of an iteration that each unit allows, shared as it is. NaN if an opcode's are not known. */
    double least[UNIT_COUNT];
    double hbm_share; /* see amdgpu_hbm_share() */

    bool is_known;
    enum gpu_unit by;
    enum {
        BOUND_BUSY,      /* the unit is nearly always at work */
        BOUND_BANDWIDTH, /* the memory behind it is */
        BOUND_WAITING,   /* waves wait for it though it has room; or, with UNIT_NONE, for many things */
    } how;
    const char *verdict; /* a sentence that goes on from "The loop" or "The kernel" */
};

/* The bytes that a CU loads and stores in a cycle. */
static inline double gpu_bytes_per_cycle(const struct gpu_bound *bound)
{
    return bound->cycles > 0 ? (bound->demand.loaded + bound->demand.stored) * bound->waves_per_cu / bound->cycles : 0;
}

/* The mean bytes of a CU's loads that no wait has proved to have returned. */
static inline double gpu_bytes_in_flight(const struct gpu_bound *bound)
{
    return bound->cycles > 0 ? bound->demand.flight_byte_cycles * bound->waves_per_cu / bound->cycles : 0;
}

/* The share of its time in which a wave has a load in flight. */
static inline double gpu_flight_share(const struct gpu_bound *bound)
{
    if (bound->demand.flight_cycles >= bound->cycles)
        return bound->cycles > 0;
    return bound->demand.flight_cycles / bound->cycles;
}

#endif
