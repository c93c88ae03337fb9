/* The COUNTER_METADATA block of a script or a Python result, which says what each counter counts. */
#ifndef NPU_SCRIPT_METADATA_H
#define NPU_SCRIPT_METADATA_H

#include "base/out.h"
#include "npu/setup/counters.h"

/* Collects the block's JSON. Zeroed is empty. */
struct aie_metadata_text {
    struct out json;
    bool inside, ended;
};

/* Takes a trimmed comment line, with its '#'. Returns whether it belongs to the block. */
bool aie_metadata_take_line(struct aie_metadata_text *text, const char *line);

/* The counters that follow the variable ts_<id>. */
struct aie_metadata_group {
    uint32_t id;
    size_t first, count;
};

struct aie_metadata {
    ARRAY(struct aie_metadata_group) groups;
    ARRAY(struct aie_counter) counters;
    const char *unknown_key; /* the first that is not understood, or NULL */
    struct arena arena;      /* has that, and the names of unknown modules and events */
    bool guessed;            /* some counters have no event or channel, and were given one */
};

/* Every key is optional, since versions differ. The error names no file. Call aie_metadata_free() also after one. */
bool aie_metadata_parse(struct aie_metadata *metadata, const char *json, tks_error *error);
/* NULL if there is none. */
const struct aie_metadata_group *aie_metadata_group(const struct aie_metadata *metadata, uint32_t id);
/* Whether the variable is ts_<id>. */
bool aie_timestamp_id(const char *variable, uint32_t *id);
bool aie_metadata_equal(const struct aie_metadata *a, const struct aie_metadata *b);
void aie_metadata_free(struct aie_metadata *metadata);

#endif
