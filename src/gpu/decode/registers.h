/* The register writes that a stream echoes: how waves are launched, and the profiler's own packets in USERDATA2. */
#ifndef GPU_DECODE_REGISTERS_H
#define GPU_DECODE_REGISTERS_H

#include "gpu/capture/load_addresses.h"
#include "tickscope/gpu.h"

enum { ATT_USERDATA2 = 0xc342, ATT_USERDATA3 = 0xc343 };

struct att_queue {
    struct att_pc start; /* `program`, translated */
    uint32_t program[2]; /* these hold the low and the high word */
    uint32_t size[2], address[2], id[2];
    uint16_t group_sides[3]; /* the work-items of a workgroup along x, y and z */
    bool has_lds;
    uint16_t lds_blocks;
    uint8_t vgpr_blocks;
};

/* Zeroed is the start of a stream. */
struct att_registers {
    unsigned translated_queues; /* a bit for each whose `start` is up to date */
    struct att_queue queues[8];
    struct att_loads loads;
    bool signature_seen;
    bool payload_due;
    unsigned payload_type;
    uint64_t realtime_hz;
    uint32_t counter_interval; /* cycles; 0 until it is announced */
};

static inline unsigned att_queue_index(unsigned micro_engine, unsigned pipe)
{
    return (micro_engine & 1) * 4 + pipe;
}

void att_registers_write_compute(struct att_registers *registers, unsigned queue, unsigned address, uint32_t value);
/* False when memory runs out. */
bool att_registers_write_userdata(struct att_registers *registers, unsigned queue, uint32_t value);

void att_registers_translate_program(struct att_registers *registers, unsigned index);

/* Where a wave of this queue starts. */
static inline struct att_pc att_registers_program(struct att_registers *registers, unsigned queue)
{
    if (!(registers->translated_queues >> queue & 1))
        att_registers_translate_program(registers, queue);
    return registers->queues[queue].start;
}

/* The launch of a wave of this queue, as far as the registers tell. */
tks_gpu_launch att_registers_launch(const struct att_registers *registers, unsigned index);

/* The target of a computed jump, which tokens give in 4-byte words. */
struct att_pc att_registers_jump_target(struct att_registers *registers, uint64_t words);

#endif
