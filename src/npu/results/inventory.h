/* The runs that some inputs hold, and the scripts and logs beside them. It keeps copies of the inputs, so what those
 * point to must outlive it. Inputs with equal names must have equal bytes. */
#ifndef NPU_RESULTS_INVENTORY_H
#define NPU_RESULTS_INVENTORY_H

#include "npu/results/result.h"
#include "tickscope/aie.h"

enum { AIE_MAX_RESULT_BYTES = 1 << 30 };

struct aie_script_file {
    struct input input;
    const struct aie_script_file *next; /* with the same slot and uid */
};

struct aie_inference_script {
    int64_t number;
    const struct aie_script_file *file;
};

/* The scripts of one kernel in one slot that are named for inferences. Each of its results has the next. */
struct aie_series {
    const char *kernel;                         /* as the names have it */
    ARRAY(struct aie_inference_script) scripts; /* by number, once paired */
    const struct aie_series *next;              /* with the same slot */
};

/* When a result in a slot was started; see aie_time_parse(). */
struct aie_start_time {
    int64_t slot, time;
};

/* Files that lie together, on a disk or in a container. */
struct aie_folder {
    const char *name;
    bool whole;         /* all of its results were asked for, so a start without one has none */
    struct map scripts; /* by struct aie_run_key: a list of struct aie_script_file */
    struct map scripts_by_name;
    struct map series_by_name; /* each once, by slot, kernel and suffix */
    struct map series;         /* by slot: a list of struct aie_series */
    /* Of the results that lie here, if only some files were asked for. */
    ARRAY(struct aie_start_time) neighbours;
    size_t script_count;
    const struct aie_script_file *only_script; /* if it has exactly one */
    ARRAY(struct input) logs;
    ARRAY(size_t) runs; /* set by aie_pair_runs() */
};

struct aie_run {
    tks_aie_run info; /* `path` is the name of `input`, or NULL for a run without a result */
    struct input input;
    enum aie_form form;
    uint64_t offset, size; /* in its input */
    int64_t time;          /* see aie_time_parse() */
    struct aie_folder *folder;

    /* Set by aie_pair_runs(): */
    const struct aie_script_file *scripts;       /* all that have its slot and uid */
    const struct aie_script_file *logged_script; /* the one that a log names, or NULL; `info.script` is its name */
    const struct aie_series *series;             /* all that have its slot */
    size_t passed_over;                          /* earlier results of its slot that were not asked for */
    bool script_is_certain;
};

/* Zeroed is empty. */
struct aie_inventory {
    ARRAY(struct aie_run) runs; /* in the order of their starts, once paired */
    ARRAY(struct aie_folder *) folders;
    struct map folders_by_key;
    struct map run_places; /* by folder and name, since a run may be there in two forms */
    struct warnings warnings;
    struct arena arena;
};

void aie_inventory_free(struct aie_inventory *inventory);

/* The steps of that, for those who find the inputs one by one. They give false or NULL when memory runs out. */

/* The folder that has this key. If there is none, it adds an empty one called `name`, and sets `*is_new`. */
struct aie_folder *aie_inventory_folder(struct aie_inventory *inventory, const char *key, const char *name,
                                        bool *is_new);
/* A script or a log. */
bool aie_inventory_add_companion(struct aie_inventory *inventory, struct aie_folder *folder, struct input input);
/* A result in the folder, which may not have been asked for. */
bool aie_inventory_add_neighbour(struct aie_folder *folder, const char *name);
/* One that cannot be read becomes a run with a problem. `size` is for showing progress. */
bool aie_inventory_add_result(struct aie_inventory *inventory, struct aie_folder *folder, struct input input,
                              uint64_t size);

/* By its extension and its first bytes, for where nothing has one of XRT's names. If it cannot look, it says why. */
bool aie_is_renamed_result(struct input input, tks_error *error);
/* The same, but true also for one that cannot be read, so that the user hears of it. */
bool aie_may_be_renamed_result(struct input input);
/* Says that a folder or a container has no result. Returns false. */
bool aie_fail_without_results(const char *name, bool has_companions, tks_error *error);

/* Fills in slot, uid and time from a name like dtrace_dump_ctx_1_run_0_2026-12-25_02-41-40-613826. */
bool aie_run_from_name(struct aie_run *run, const char *name, struct arena *arena);

#endif
