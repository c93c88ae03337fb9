/* The ranks of a run. A rank is one agent of one process; its dispatches share a folder, a prefix and an agent. */
#ifndef GPU_READ_RANKS_H
#define GPU_READ_RANKS_H

#include "gpu/capture/inventory.h"

struct att_rank {
    const char *folder; /* below the folder that all ranks share; "" for that one */
    const char *process;
    const char *full_process; /* "host/1234": the folder and the process, as far as there are any */
    uint64_t agent;
    const char *name; /* for people; "" if the trace has no other rank */
};

typedef ARRAY(struct att_rank) att_ranks;

/* Lists the ranks in the order of their names, and gives each capture its own. The texts live in the inventory's
 * arena. False when memory runs out. */
bool att_find_ranks(struct att_inventory *inventory, att_ranks *ranks);

#endif
