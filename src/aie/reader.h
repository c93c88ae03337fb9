/* Reads NPU results run by run, each with its script. It holds one run at a time, and one plan for each different
 * script. */
#ifndef AIE_READER_H
#define AIE_READER_H

#include "aie/inventory.h"

struct aie_reader {
    struct aie_inventory inventory;
    tks_options options;
    struct aie_elf elf;
    struct aie_code only_code; /* of an ELF with one instance, once a result without a script needs it */
    const char *script;        /* for all runs, or NULL */
    double clock_mhz;
    struct map plans; /* by their script's text */
    struct warnings warnings;
};

/* `plan` and `values` are NULL for a run without a usable result. `plan` lasts until the read ends. */
struct aie_reading {
    tks_aie_run info;
    size_t index;
    int64_t time;
    const struct aie_plan *plan;
    const uint32_t *values;
};

/* Returns false, with an error, to stop. */
typedef bool aie_reading_fn(void *user, const struct aie_reading *reading, tks_error *error);

struct aie_reader *aie_reader_open(const char *const *paths, size_t count, const tks_options *options,
                                   tks_error *error);
/* Fails if no result is usable. A reading's texts last until the reader is closed. */
bool aie_reader_read(struct aie_reader *reader, aie_reading_fn *visit, void *user, tks_error *error);
void aie_reader_close(struct aie_reader *reader);

/* Sets the ticks from a uC's point `index` to the next. False if either is missing, or they fired in the other order.
 */
bool aie_interval_ticks(const struct aie_reading *reading, const struct aie_unit *unit, size_t index, uint32_t *ticks);
/* The ticks from the run's begin to each point of the uC, across wraps; -1 where one did not fire. */
void aie_point_times(const struct aie_reading *reading, const struct aie_unit *unit, int64_t *times);

#endif
