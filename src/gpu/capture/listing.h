/* A listing: the code that AMD's tools printed for a dispatch, as a code.json or a stats CSV, with their totals. */
#ifndef GPU_CAPTURE_LISTING_H
#define GPU_CAPTURE_LISTING_H

#include "gpu/code/program.h"
#include "os/input.h"
#include "tickscope/gpu_stats.h"

struct att_listing_row {
    uint64_t object, address;
    const char *text; /* the program's copy; a function's label starts with ';' */
    const tks_source_frame *source;
    uint64_t line; /* what wave files call it; also its place in the file */
    tks_gpu_totals totals;
    uint32_t instruction; /* TKS_NO_INSTRUCTION for a label */
};

static inline bool att_listing_is_label(const struct att_listing_row *row)
{
    return row->text[0] == ';';
}

enum { ATT_MAX_LISTING_ROWS = 2000000 };

/* Zeroed is empty. */
struct att_listing {
    struct input input;                              /* it has no name until one is read */
    ARRAY(struct att_listing_row) rows;              /* by object and address */
    ARRAY(const struct amdgpu_function *) functions; /* likewise */
    uint64_t gap_address;     /* of the first instruction that runs on into rows that are not there, or 0 */
    uint64_t hit_gap_address; /* the same among instructions that ran, so that totals are missing too */
    bool is_json, is_pc_sampling, is_too_long;
    bool is_damaged;           /* rows were left out, with a warning */
    const char *missing_total; /* the first column of totals that it lacks, or NULL */
};

void att_listing_free(struct att_listing *listing);

/* NULL if it has no code there. */
const struct amdgpu_function *att_listing_function_at(const struct att_listing *listing, uint64_t object,
                                                      uint64_t address);

/* Adds a row. `source` is "file:line -> file:line", innermost first. It and `text` are overwritten. */
bool att_listing_add(struct att_listing *listing, struct amdgpu_program *program, struct att_listing_row row,
                     char *text, char *source, tks_error *error);
/* After the last row: sorts the rows, and adds their functions to `program`. */
bool att_listing_finish(struct att_listing *listing, struct amdgpu_program *program, tks_error *error);

#endif
