/* From the values of XRT's settings to the counters that they ask for. */
#ifndef NPU_SETUP_SETTINGS_H
#define NPU_SETUP_SETTINGS_H

#include "npu/setup/counters.h"

#define AIE_KEY_ENABLE "Debug.aie_dtrace"
#define AIE_KEY_RUNTIME_CONFIG "Debug.profiling_runtime_config"
#define AIE_KEY_INTERFACE_METRICS "AIE_dtrace_settings.tile_based_interface_tile_metrics"
#define AIE_KEY_CORE_METRICS "AIE_dtrace_settings.tile_based_aie_metrics"
#define AIE_KEY_ONE_PARTITION "AIE_dtrace_settings.config_one_partition"
#define AIE_KEY_INSTANCE "AIE_dtrace_settings.kernel_instance"

/* NULL or "" is not set. */
struct aie_settings {
    const char *runtime_config, *interface_metrics, *core_metrics;
};

/* Adds to `setup` what the settings ask for in a partition of `columns`. Fails if that is nothing. */
bool aie_settings_apply(const struct aie_settings *settings, const struct aie_geometry *geometry, unsigned columns,
                        struct aie_setup *setup, struct warnings *warnings, tks_error *error);

#endif
