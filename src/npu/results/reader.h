/* Reads NPU results run by run, each with its script. It holds one run at a time, and one plan for each different
 * script. */
#ifndef NPU_RESULTS_READER_H
#define NPU_RESULTS_READER_H

#include "npu/results/inventory.h"
#include "npu/results/run.h"

struct aie_reader {
    const char *name; /* for people: its first path, or its container */
    struct aie_inventory inventory;
    tks_options options;
    struct aie_elf elf;
    struct input script;                    /* for all runs, unless its name is NULL */
    const struct aie_folder *script_folder; /* where the user wants them looked for, or NULL */
    double clock_mhz;                       /* as given, or else VE2's; a reading has that of its own device */

    struct warnings warnings;
};

/* Returns false, with an error, to stop. */
typedef bool aie_reading_fn(void *user, const struct aie_reading *reading, tks_error *error);

struct aie_reader *aie_reader_open(const char *const *paths, size_t count, const tks_options *options,
                                   tks_error *error);
/* Fails if no result is usable. A reading's texts last until the reader is closed. */
bool aie_reader_read(struct aie_reader *reader, aie_reading_fn *visit, void *user, tks_error *error);
void aie_reader_close(struct aie_reader *reader);

#endif
