/* The executed instructions of both sides of a diff as two columns, each in the order of its own code. */
#ifndef GPU_ANALYSIS_DIFF_SIDE_BY_SIDE_H
#define GPU_ANALYSIS_DIFF_SIDE_BY_SIDE_H

#include "gpu/analysis/diff/diff.h"

enum gpu_fate {
    FATE_SAME,
    FATE_RENAMED, /* only the numbers of its registers differ */
    FATE_CHANGED,
    FATE_ADDED,
    FATE_REMOVED,
    FATE_MOVED_AWAY, /* where a moved instruction stood before */
    FATE_MOVED_HERE, /* and where it stands after */
};

struct gpu_code_line {
    uint32_t rows[SIDES]; /* GPU_NONE on the side that is blank */
    uint32_t other_line;  /* of a moved instruction; otherwise GPU_NONE */
    enum gpu_fate fate;
};

/* A loop without the loops that it holds, or else a phase. */
struct gpu_code_part {
    uint32_t loop;
    enum gpu_phase phase;
};

/* Lines in which neither side goes on to another part. They last until the next stretch begins. */
struct gpu_code_stretch {
    uint32_t first_line;
    struct gpu_code_part parts[SIDES]; /* meaningless on a side without instructions */
    uint32_t instructions[SIDES];
    double cycles[SIDES]; /* the sum of gpu_diff_cycles() */
};

struct gpu_side_by_side {
    ARRAY(struct gpu_code_line) lines;
    ARRAY(struct gpu_code_stretch) stretches;
    uint32_t *line_of_row[SIDES]; /* GPU_NONE for a row without an instruction */
};

/* The sides must be comparable. False when memory runs out. It must be freed either way. */
bool gpu_set_side_by_side(const struct gpu_diff *diff, struct gpu_side_by_side *columns);
void gpu_side_by_side_free(struct gpu_side_by_side *columns);

#endif
