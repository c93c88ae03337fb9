/* What rocprofv3 recorded about a process, from its *_results.db or *_results.json. */
#ifndef GPU_CAPTURE_RESULTS_H
#define GPU_CAPTURE_RESULTS_H

#include "base/arena.h"
#include "os/input.h"

struct att_results_agent {
    uint64_t handle; /* the <agent> of file names; 0 if not known */
    const char *name;
    /* Its number in the machine. Unlike the handle, that is the same in every process. 0, a CPU's, if not known. */
    uint64_t node;
};

struct att_results_object {
    uint64_t id;
    const char *uri;
    uint64_t load_base, load_size, load_delta;
};

struct att_results_kernel {
    uint64_t object_id;
    const char *symbol;
    uint64_t entry; /* its run-time address; 0 if not known */
};

/* Zeroed is empty. After a failed read it holds what came before the damage. */
struct att_results {
    ARRAY(struct att_results_agent) agents;
    ARRAY(struct att_results_object) objects;
    ARRAY(struct att_results_kernel) kernels;
    const char *damage; /* why it has only its code objects, or NULL */
    struct arena arena;
};

/* A database that is not a file of its own is read into memory, and may have at most 1 GiB. */
bool att_results_read_db(struct att_results *results, struct input input, tks_error *error);
bool att_results_read_json(struct att_results *results, struct input input, tks_error *error);
void att_results_free(struct att_results *results);

/* These return NULL if there is none. */
const struct att_results_agent *att_results_agent(const struct att_results *results, uint64_t handle);
const struct att_results_object *att_results_object(const struct att_results *results, uint64_t id);
const struct att_results_object *att_results_object_at(const struct att_results *results, uint64_t address);
/* The symbol of the kernel whose waves start at this ELF address. */
const char *att_results_kernel(const struct att_results *results, uint64_t object_id, uint64_t address);

/* Whether it lists agents, and this one is not among them. */
bool att_results_lacks_agent(const struct att_results *results, uint64_t handle);

/* A copy of a descriptor's symbol without its ".kd", for the readers. */
const char *att_results_kernel_symbol(struct att_results *results, const char *descriptor);

struct att_uri {
    char path[4096]; /* "" unless it is a file:// URI */
    uint64_t offset;
    uint64_t size; /* of the ELF file; 0 if not given */
};

void att_uri_parse(const char *text, struct att_uri *uri);

#endif
