/* Settles what each counter of a script counts: as its label in the metadata says, unless the script's own addresses
 * and register writes say otherwise. */
#ifndef NPU_SCRIPT_LABELS_H
#define NPU_SCRIPT_LABELS_H

#include "npu/script/metadata.h"
#include "npu/script/script.h"

/* The codes of its findings. */
#define AIE_LABELS_DIFFER "LABELS_DIFFER"
#define AIE_UNKNOWN_COUNTER "UNKNOWN_COUNTER"

/* Sets the script's `device`, and the `counter` of each read_reg in a jprobe that takes a timestamp. `metadata` may be
 * empty, and need not outlive the script. */
void aie_label_counters(struct aie_script *script, const struct aie_metadata *metadata);

/* The counters that follow the block's timestamp, or NULL. */
const struct aie_metadata_group *aie_block_labels(const struct aie_script *script, const struct aie_block *block,
                                                  const struct aie_metadata *metadata);

/* Whether it counts a state of a DDR channel, or of a core. Reports show all others one by one. */
static inline bool aie_is_of_ddr(const struct aie_counter *counter)
{
    bool is_of_channel = counter->event >= AIE_RUNNING && counter->event <= AIE_STREAM_BACKPRESSURE;
    return is_of_channel && counter->module == AIE_SHIM && counter->direction != AIE_NO_DIRECTION &&
           counter->channel <= 1;
}

static inline bool aie_is_of_core(const struct aie_counter *counter)
{
    return counter->event >= AIE_TOTAL && (counter->module == AIE_CORE || counter->module == AIE_MEMORY);
}

/* As the metadata spells them, but "running" and "stalled" in full. NULL if it is not known. */
const char *aie_module_text(const struct aie_counter *counter);
const char *aie_event_text(const struct aie_counter *counter);

/* For people, such as "memtile(1,1) input 2 running". */
struct aie_counter_name {
    char text[192];
};

struct aie_counter_name aie_name_counter(const struct aie_counter *counter);

#endif
