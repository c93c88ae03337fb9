/* What the name of a file in a rocprofv3 folder says. Letter case does not matter, nor does an ending .gz or .zst on
 * a stream or a code object. */
#ifndef GPU_CAPTURE_FILE_NAME_H
#define GPU_CAPTURE_FILE_NAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum att_file_kind {
    ATT_OTHER_FILE,
    ATT_STREAM_FILE,
    ATT_OBJECT_FILE,
    ATT_RESULTS_DB,
    ATT_RESULTS_JSON,
    ATT_PC_SAMPLES_CSV,
    ATT_STATS_CSV,
    /* The rest are parts of a ui_output folder. */
    ATT_CODE_JSON,
    ATT_FILENAMES_JSON,
    ATT_OCCUPANCY_JSON,
    ATT_REALTIME_JSON,
    ATT_WAVE_JSON,
    ATT_COUNTERS_JSON,
    ATT_OTHER_SIMD_JSON,
    ATT_SHADER_DATA_JSON,
};

/* Numbers that the name lacks are 0. */
struct att_name {
    enum att_file_kind kind;
    size_t prefix_length;
    bool prefix_names_process; /* it is rocprofv3's own prefix, which a process's files share */
    const char *tag;           /* in place of a dispatch number; "" if there is none */
    size_t tag_length;
    uint64_t agent, dispatch, engine;
    uint64_t object_id;
    uint64_t simd, slot, sequence;
};

struct att_name att_parse_name(const char *name);

/* Of the name that rocprofv3 gave a stream, the length without whatever endings it has now; 0 for any other name. */
size_t att_stem_length(const char *name);

/* Of a name that rocprofv3 gave, the length up to the end of the dispatch's number; 0 for any other name. */
size_t att_numbered_length(const char *name);

/* Sets agent and dispatch from "agent_<a>_dispatch_<d>" anywhere in `name`. */
void att_parse_decoded_name(const char *name, struct att_name *parsed);

#endif
