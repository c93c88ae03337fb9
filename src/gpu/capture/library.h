/* The code objects, results files and listings of one trace, each read once however many dispatches use it. */
#ifndef GPU_CAPTURE_LIBRARY_H
#define GPU_CAPTURE_LIBRARY_H

#include "gpu/capture/inventory.h"
#include "gpu/capture/listing.h"
#include "gpu/capture/results.h"
#include "gpu/code/disassemble.h"
#include "gpu/code/resources.h"

#include <pthread.h>

typedef ARRAY(const struct att_file *) att_file_group;
enum { ATT_FILE_GROUP_KEYS = 5 };

struct att_library {
    pthread_mutex_t lock; /* guards all of this, and every att_code */
    const struct att_inventory *inventory;
    struct amdgpu_program program;
    struct amdgpu_disassembler disassembler;
    ARRAY(struct att_listing) listings; /* the ones that the user gave */
    struct map objects, results, functions;
    struct map origins;                          /* by dispatch and function */
    struct map file_groups[ATT_FILE_GROUP_KEYS]; /* see candidates.c */
    bool files_are_grouped, grouping_failed;
};

/* The caller of these holds the lock. A failure is remembered, and given again. */
const struct amdgpu_object *att_library_object(struct att_library *library, struct input input, tks_error *error);
const struct att_results *att_library_results(struct att_library *library, const struct att_file *file,
                                              tks_error *error);
const struct amdgpu_function *att_library_function(struct att_library *library, const struct amdgpu_object *object,
                                                   uint64_t object_id, const struct amdgpu_symbol *symbol,
                                                   tks_error *error);

/* What a function's code object says of it. It is all zero if the function came from a listing. */
struct att_origin {
    const struct amdgpu_chip *chip;
    bool has_resources;
    struct amdgpu_resources resources;
};

/* Dispatches share a function whose instructions are the same, although its chip or its descriptor may differ. So each
 * dispatch notes where its own came from. A portable copy has no `object`, and gives `copied` in its place. */
struct att_origin_note {
    const struct amdgpu_object *object;
    struct att_origin copied;
};

/* The note, which is all zero at first. NULL when memory runs out. The caller holds the lock. */
struct att_origin_note *att_library_origin_note(struct att_library *library, const struct att_capture *capture,
                                                const struct amdgpu_function *function);
/* This takes the lock itself. */
struct att_origin att_library_origin_of(struct att_library *library, const struct att_capture *capture,
                                        const struct amdgpu_function *function);

void att_library_free(struct att_library *library);

#endif
