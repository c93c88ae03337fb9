/* Finds the runs below some paths: their results, the scripts that may have made them, and what the logs say. */
#ifndef NPU_RESULTS_INVENTORY_H
#define NPU_RESULTS_INVENTORY_H

#include "npu/results/result.h"
#include "os/folder.h"
#include "tickscope/aie.h"

enum { AIE_MAX_RESULT_BYTES = 1 << 30 };

struct aie_script_file {
    const char *path;
    const struct aie_script_file *next;
};

struct aie_run {
    tks_aie_run info; /* `script` is the one that a log names */
    enum aie_form form;
    uint64_t offset, size; /* in its file */
    int64_t time;          /* see aie_time_parse() */
    struct aie_folder *folder;
    const struct aie_script_file *scripts; /* all that have its slot and uid */
    bool script_is_certain;
};

/* Zeroed is empty. */
struct aie_inventory {
    ARRAY(struct aie_run) runs; /* in the order of their starts, once finished */
    ARRAY(struct aie_folder *) folders;
    struct map folders_by_path;
    struct map names; /* of the runs in each folder, since a run may be there in two forms */
    struct warnings warnings;
    struct arena arena;
};

bool aie_recognises(const char *path, tks_error *error);
bool aie_holds_renamed(const char *folder, tks_error *error);
bool aie_inventory_add(struct aie_inventory *inventory, const char *path, tks_error *error);
/* `script_folder`, if not NULL, is where the scripts are, in place of each result's own folder. */
bool aie_inventory_finish(struct aie_inventory *inventory, const char *script_folder, tks_error *error);
void aie_inventory_free(struct aie_inventory *inventory);

/* The rest is for pairing.c. */

struct aie_folder {
    const char *path;
    bool whole;                                /* all of its results were asked for, so a start without one has none */
    struct map lists;                          /* by slot and uid: struct aie_script_file */
    const struct aie_script_file *only_script; /* if it has exactly one */
    folder_files logs;
    ARRAY(size_t) runs; /* once they are sorted */
};

/* Gives the folder's runs what its logs say, and adds the starts that left no result. */
bool aie_pair_with_logs(struct aie_inventory *inventory, struct aie_folder *folder);
/* Fills in slot, uid and time from a name like dtrace_dump_ctx_1_run_0_2026-12-25_02-41-40-613826. */
bool aie_run_from_name(struct aie_run *run, const char *name, struct arena *arena);

#endif
