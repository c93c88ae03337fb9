/* Tells which script a result has where scripts are named for inferences, as AMD's plugin names them. Nothing links the
 * two but their order: each result of a kernel has that kernel's next script. */
#ifndef NPU_RESULTS_SERIES_H
#define NPU_RESULTS_SERIES_H

#include "npu/results/inventory.h"

/* Sorts the folder's series, and sets `passed_over` of its runs, which must be listed in the order of their starts. */
void aie_order_series(struct aie_inventory *inventory, struct aie_folder *folder);

/* How far each series has come. Zeroed is the beginning. */
struct aie_progress {
    struct map of_series; /* by the results' folder and the series */
    struct map of_runs;   /* by folder, slot and uid: the series of the run's last result */
    ARRAY(struct aie_series_state *) states;
};

/* A script in a series. */
struct aie_turn {
    const struct aie_series *series;
    size_t index;
};

static inline const struct input *aie_script_of_turn(struct aie_turn turn)
{
    return &turn.series->scripts.items[turn.index].file->input;
}

/* The script that is due if the run is of that series. */
struct aie_turn aie_due_turn(const struct aie_progress *progress, const struct aie_run *run,
                             const struct aie_series *series);
/* The series that the run must be of, since it is the only one or has the same run's earlier results; or NULL. */
const struct aie_series *aie_known_series(const struct aie_progress *progress, const struct aie_run *run);
bool aie_series_has_begun(const struct aie_progress *progress, const struct aie_run *run,
                          const struct aie_series *series);
/* Notes that the run had that script. False when memory runs out. */
bool aie_take_turn(struct aie_progress *progress, const struct aie_run *run, struct aie_turn turn);
/* After all runs: warns where results and scripts are not one to one, since the order is then weak evidence. */
void aie_check_progress(const struct aie_progress *progress, struct warnings *warnings);
void aie_progress_free(struct aie_progress *progress);

#endif
