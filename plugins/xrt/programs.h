/* The layer boundaries of each ELF that XRT has shown us, parsed once. The caller keeps other threads out. */
#ifndef XRT_PROGRAMS_H
#define XRT_PROGRAMS_H

#include "npu/code/code.h"

struct plugin_program {
    uint64_t identity;
    unsigned columns;             /* 0 if the ELF does not say */
    ARRAY(struct aie_code) codes; /* one for each instance */
    tks_error failure;            /* why there are none */
};

/* An address alone would not do: XRT reuses it for another ELF. `elf` may be NULL. */
uint64_t plugin_identify(const void *elf);
/* It lasts until the next call. */
const struct plugin_program *plugin_program(const void *elf, uint64_t identity);

#endif
