/* Another tool's file that holds streams together with their code: an .rgp capture, or tinygrad's profile. Its streams
 * become files of the inventory, in a folder that has the container's name. Its code stays here, where only its own
 * dispatches find it. */
#ifndef GPU_CAPTURE_CONTAINER_CONTAINER_H
#define GPU_CAPTURE_CONTAINER_CONTAINER_H

#include "base/arena.h"
#include "gpu/code/chip.h"
#include "os/input.h"

/* What to tell the users of the tool that recorded it. Each is the end of a sentence. */
struct att_recorder {
    const char *for_larger_buffer;
    const char *for_instructions;
};

/* One GPU address can hold different code at different times, or on different GPUs. So loads come in groups, and each
 * stream says in which groups to look. */
struct att_container_load {
    uint32_t group;
    uint32_t order; /* in time */
    uint64_t address;
    uint64_t object; /* its id */
};

enum { ATT_LOAD_GROUPS = 2 };

struct att_container_stream {
    const struct att_container *container;
    struct input input;
    uint64_t dispatch, agent;
    unsigned engine;
    uint32_t load_groups[ATT_LOAD_GROUPS]; /* the likeliest first */
    uint32_t loads_before;                 /* loads of a lower order came before it */
    const struct amdgpu_chip *chip;        /* NULL if the container does not say */
    uint64_t made_header;                  /* if not 0, it stands in for the input's first 8 bytes */
    bool omits_instructions;               /* the container says that only starts and ends of waves were recorded */
};

/* Zeroed is empty. */
struct att_container {
    struct input stored;
    struct input content; /* the same, or all that it unpacks to; it is quick to read in any order */
    const struct att_recorder *recorder;
    ARRAY(struct att_container_stream) streams;
    ARRAY(struct input) objects; /* the first has id 1 */
    ARRAY(struct att_container_load) loads;
    struct warnings warnings; /* they concern each of its dispatches */
    ARRAY(uint8_t) unpacked;
    uint64_t stored_size; /* set only if it was unpacked */
    struct arena arena;
};

/* These are for the readers. They name the input themselves, and are false when memory runs out. */
bool att_container_add_stream(struct att_container *container, struct att_container_stream stream);
bool att_container_add_object(struct att_container *container, struct input object);
/* For a reader that met `problem` and stopped. If `has_whole_stream`, that is only a warning with this code. */
bool att_container_salvage(struct att_container *container, bool has_whole_stream, const char *code,
                           const tks_error *problem, tks_error *error);
/* After the last load is added. */
void att_container_sort_loads(struct att_container *container);

/* The load of the group that lies nearest below the GPU address, or at it; NULL if there is none. Of several at one
 * address, it is the latest before the stream. */
const struct att_container_load *att_container_load_below(const struct att_container_stream *stream, uint32_t group,
                                                          uint64_t address);

void att_container_free(struct att_container *container);

#endif
