/* From the values of XRT's settings to the counters that they ask for, and the inferences in which to read them. */
#ifndef NPU_SETUP_SETTINGS_H
#define NPU_SETUP_SETTINGS_H

#include "npu/setup/counters.h"

#define AIE_KEY_ENABLE "Debug.aie_dtrace"
#define AIE_KEY_ONE_PARTITION "AIE_dtrace_settings.config_one_partition"
#define AIE_KEY_INSTANCE "AIE_dtrace_settings.kernel_instance"

enum aie_setting {
    AIE_RUNTIME_CONFIG,
    AIE_INTERFACE_METRICS,
    AIE_CORE_METRICS,
    AIE_MEMORY_TILE_METRICS,
    AIE_INPUT_PORTS,
    AIE_CONFLICT_POINTS,
    AIE_PROFILE_RUNS,
    AIE_START_INFERENCE,
    AIE_SETTING_COUNT,
};

/* As "Section.name". */
extern const char *const aie_setting_keys[AIE_SETTING_COUNT];

struct aie_settings {
    const char *values[AIE_SETTING_COUNT]; /* NULL or "" is not set */
    const char *ini_folder;                /* a second place for the list of PLIO ports; may be NULL */
};

/* An inference is one start of a run of a kernel. They count from 1. Zeroed is empty. */
struct aie_schedule {
    /* For each inference from `first` on. One without counters is not profiled. */
    ARRAY(struct aie_setup) setups;
    uint32_t first;
    bool ends; /* after the last setup; otherwise there is one, which all later inferences get too */
};

/* Whether all inferences get the same script. */
static inline bool aie_schedule_is_plain(const struct aie_schedule *schedule)
{
    return schedule->first <= 1 && !schedule->ends;
}

/* Finds what the settings ask for in a partition of `columns`, and fails if that is nothing. Call aie_schedule_free()
 * also after a failure. */
bool aie_settings_apply(const struct aie_settings *settings, const struct aie_geometry *geometry, unsigned columns,
                        struct aie_schedule *schedule, struct warnings *warnings, tks_error *error);
void aie_schedule_free(struct aie_schedule *schedule);

#endif
