/* The functions of a core's program, from the symbols of its ELF. */
#ifndef NPU_EVENTS_SYMBOLS_H
#define NPU_EVENTS_SYMBOLS_H

#include "base/arena.h"
#include "npu/events/hardware.h"
#include "os/input.h"

struct core_function {
    uint32_t address, size;
    const char *name;
};

struct core_program {
    const char *file;
    bool is_for_every_core;
    unsigned column, row;                  /* otherwise: its core, as the packets name it */
    ARRAY(struct core_function) functions; /* by address */
};

/* Whether it is a name such as core_0_2.elf or main_core_0_2.elf, which mlir-aie gives them. */
bool program_name_has_place(const char *name, unsigned *column, unsigned *row);

/* The names go in `arena`. Free `functions.items` also after a failure. */
bool program_read_functions(struct core_program *program, struct input input, struct arena *arena, tks_error *error);
/* NULL if no function is there. */
const struct core_function *program_function_at(const struct core_program *program, uint32_t address);

#endif
