/* Which files could be a dispatch's code object of some id, and how far each can be trusted.
 *
 * Ids are unique only within a process, and processes overwrite each other's files, so a file of the right name can
 * hold the wrong code. Every fact that the trace and the results file state about the object is checked. */
#ifndef GPU_CAPTURE_CANDIDATES_H
#define GPU_CAPTURE_CANDIDATES_H

#include "gpu/capture/library.h"
#include "gpu/capture/load_addresses.h"

enum att_trust {
    ATT_TRUSTED,
    ATT_DOUBTED,    /* it fits, but its name or place says that it may be another process's */
    ATT_WRONG_SIZE, /* it has the right name, and is the last resort */
    ATT_REJECTED,
};

struct att_candidate {
    struct input input;
    uint64_t id;      /* from its name; 0 if that has none */
    bool is_expected; /* the user expects it to be used, so its rejection is worth a warning */
    bool is_embedded; /* it is a part of a program or a library, so its name says nothing of it */
    bool inspected, used;
    const struct amdgpu_object *object; /* once it is inspected */
    enum att_trust trust;
    const char *reason; /* why it is not trusted, as a sentence that names it */
};

typedef struct {
    struct att_candidate *items;
    size_t count, capacity;
    bool has_foreign;
} att_candidates;

/* The caller holds the library's lock. Texts live in `arena`. */
struct att_search {
    struct att_library *library;
    const struct att_capture *capture;
    const struct att_results *results; /* NULL unless they are of the dispatch's process */
    const char *overwritten;           /* why the files with the dispatch's prefix seem another process's, or NULL */
    struct map candidates;             /* by id and family */
    struct att_listing own_listing;
    bool own_listing_sought;
    struct arena arena;
    bool out_of_memory;
};

/* Finds the results file of the dispatch's process. A damaged one is a warning. */
void att_search_find_results(struct att_search *search, struct warnings *warnings);

/* The dispatch's code.json or stats CSV, which is read once; empty if it has neither. A damaged one is a warning. */
const struct att_listing *att_search_own_listing(struct att_search *search, struct warnings *warnings);

/* The candidates, the most likely first, but for those of other processes. With id 0, the files of every id.
 * Each list is made once, and keeps what is learnt of its files. NULL when memory runs out. */
att_candidates *att_search_candidates(struct att_search *search, uint64_t id, enum amdgpu_isa isa);

/* Adds those of other processes, unless that is done. They are all in doubt, and there can be very many. */
void att_search_add_foreign(struct att_search *search, uint64_t id, att_candidates *candidates);

/* Opens a candidate and settles its trust, unless that is done. `load` may be NULL. */
void att_search_inspect(struct att_search *search, struct att_candidate *candidate, uint64_t id, enum amdgpu_isa isa,
                        const struct att_load *load);

PRINTF_LIKE(4)
void att_search_distrust(struct att_search *search, struct att_candidate *candidate, enum att_trust trust,
                         const char *format, ...);

void att_search_free(struct att_search *search);

#endif
