/* Reading a ui_output folder: the JSON that rocprofv3 decodes a dispatch into. */
#ifndef GPU_READ_DECODED_H
#define GPU_READ_DECODED_H

#include "gpu/capture/dispatch_code.h"
#include "gpu/decode/sink.h"

struct att_kernel_name {
    uint64_t number; /* in occupancy.json */
    const char *text;
};

/* What the folder's shared files say. It lives in the inventory's arena. */
struct att_decoded {
    enum amdgpu_isa isa;
    uint64_t realtime_hz;
    const char *const *counter_names;
    size_t counter_name_count;
    const struct att_kernel_name *kernel_names; /* sorted */
    size_t kernel_name_count;
};

/* Fills in the capture's engines and `decoded`. A folder with totals and no waves becomes TKS_GPU_TOTALS.
 * False when memory runs out. */
bool att_decoded_index(struct att_capture *capture, struct arena *arena);

/* Gives `names` the first counters that the ui_output folder beside a capture's raw streams names, if there is one.
 * Leaves the others as they are. False when memory runs out. */
bool att_decoded_counter_names(const struct att_capture *capture, struct arena *arena, const char **names, size_t most);

/* The user's listing, if it can stand in for a lost code.json; else NULL. */
const struct att_listing *att_stand_in_listing(const struct att_library *library);

/* Streams one engine into `sink`. Without `wants_records` only its occupancy, which names the kernels. */
void att_decoded_read(const struct att_capture *capture, const struct att_engine *engine, struct att_code *code,
                      bool wants_records, struct att_sink *sink);

#endif
