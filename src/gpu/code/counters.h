/* The counters that s_waitcnt and s_wait_* wait on, replayed in executed order to tell what each wait was for. */
#ifndef GPU_CODE_COUNTERS_H
#define GPU_CODE_COUNTERS_H

#include "gpu/code/chip.h"

#include <stdbool.h>
#include <stddef.h>

enum amdgpu_counter {
    AMDGPU_VMCNT,
    AMDGPU_VSCNT,
    AMDGPU_LGKMCNT,
    AMDGPU_EXPCNT,
    AMDGPU_LOADCNT,
    AMDGPU_STORECNT,
    AMDGPU_SAMPLECNT,
    AMDGPU_BVHCNT,
    AMDGPU_DSCNT,
    AMDGPU_KMCNT,
    AMDGPU_ASYNCCNT,
    AMDGPU_TENSORCNT,
    AMDGPU_XCNT,
    AMDGPU_COUNTER_COUNT,
};

/* "vmcnt" and so on. */
const char *amdgpu_counter_name(enum amdgpu_counter counter);

/* What one instruction does with the counters. Both masks have a bit for each. */
struct amdgpu_counter_use {
    uint16_t raises, waits;
    uint8_t sequence;                     /* operations of one sequence return in order; 0: in none */
    uint8_t counts[AMDGPU_COUNTER_COUNT]; /* that it waits for */
    bool counts_may_be_higher;            /* by a register's value, which a trace does not hold */
};

struct amdgpu_counter_use amdgpu_counter_use(enum amdgpu_isa isa, const char *text);

/* The hardware stops issuing long before this many are outstanding, so older ones have returned unwaited. */
enum { AMDGPU_MAX_OUTSTANDING = 256 };

struct amdgpu_operation {
    uint64_t record;
    uint32_t instruction;
    uint8_t sequence;
    bool suspected; /* a wait has named it, without proof */
};

/* One wave's operations in flight. Clear `counts` for a new wave. */
struct amdgpu_outstanding {
    uint16_t counts[AMDGPU_COUNTER_COUNT];
    struct amdgpu_operation operations[AMDGPU_COUNTER_COUNT][AMDGPU_MAX_OUTSTANDING];
};

struct amdgpu_wait_link {
    enum amdgpu_counter counter;
    unsigned count;
    struct amdgpu_operation operation;
    /* False where returns can overtake each other: the wait would retire it if they did not. The wait that proves it
     * has returned names it again. */
    bool certain;
};

/* Takes the wave's next instruction. If that is a wait, `link` gets what it retires, oldest first; it may be NULL. */
void amdgpu_outstanding_step(struct amdgpu_outstanding *outstanding, const struct amdgpu_counter_use *use,
                             uint64_t record, uint32_t instruction,
                             void (*link)(void *user, const struct amdgpu_wait_link *link), void *user);

#endif
