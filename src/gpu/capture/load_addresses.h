/* Which code object is loaded where, as one stream tells it. */
#ifndef GPU_CAPTURE_LOAD_ADDRESSES_H
#define GPU_CAPTURE_LOAD_ADDRESSES_H

#include "base/array.h"

#include <stdint.h>

/* An ELF address in a code object. With object 0 the address is the GPU's own, and (0, 0) is no address at all. */
struct att_pc {
    uint64_t object, address;
};

struct att_load {
    uint64_t id, address, size;
    bool from_start; /* it was there before the trace began, so it also explains addresses seen before its packet */
    bool unloaded;
    bool guessed;
    bool from_results; /* and not from the trace */
};

/* Look-ups scan the list. Real processes load hundreds of objects. */
enum { ATT_MAX_LOADS = 8192 };

/* Zeroed is empty. */
struct att_loads {
    ARRAY(struct att_load) list;
    size_t last_found;
    bool overflowed; /* a load was ignored for lack of room */
};

static inline bool att_pc_is_null(struct att_pc pc)
{
    return pc.object == 0 && pc.address == 0;
}

static inline bool att_pc_equal(struct att_pc a, struct att_pc b)
{
    return a.object == b.object && a.address == b.address;
}

/* Ignores a load whose id or range is taken. False when memory runs out. */
bool att_loads_add(struct att_loads *loads, struct att_load load);
void att_loads_remove(struct att_loads *loads, uint64_t id);

/* Looks among what is loaded now. */
struct att_pc att_loads_translate(struct att_loads *loads, uint64_t address);
/* The second chance for an address that failed: looks among all that were ever loaded from the start. */
struct att_pc att_loads_translate_late(const struct att_loads *loads, uint64_t address);
/* The latest load of that id, or NULL. */
const struct att_load *att_loads_by_id(const struct att_loads *loads, uint64_t id);

#endif
