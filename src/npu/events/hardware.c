#include "npu/events/hardware.h"

const char *event_generation_name(enum event_generation generation)
{
    static const char *const names[] = {[GENERATION_AIE1] = "AIE1",
                                        [GENERATION_AIE2] = "AIE2",
                                        [GENERATION_AIE2P] = "AIE2P",
                                        [GENERATION_AIE2PS] = "AIE2PS"};
    return names[generation];
}

const char *event_module_key(enum event_module module)
{
    static const char *const keys[MODULE_COUNT] = {"core", "mem", "memtile", "shim"};
    return keys[module];
}

const char *event_module_name(enum event_module module)
{
    static const char *const names[MODULE_COUNT] = {"core", "memory module", "memory tile", "interface tile"};
    return names[module];
}

const char *event_mode_name(enum event_mode mode)
{
    static const char *const names[] = {"event-time", "event-PC", "execution"};
    return names[mode];
}
