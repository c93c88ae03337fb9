/* What a script measures: the samples of each uC, their counters, and the layers between them.
 *
 * The result of one run is a flat array of `value_count` words: the scalars of each probe in turn, cut to 32 bits,
 * and AIE_UNFILLED where there is none. */
#ifndef NPU_RESULTS_PLAN_H
#define NPU_RESULTS_PLAN_H

#include "base/id_map.h"
#include "npu/script/labels.h"

enum { AIE_MAX_UNIT_COUNTERS = 1024, AIE_MAX_LAYERS = 1 << 18 };

/* A jprobe that takes a timestamp. */
struct aie_point {
    const struct aie_probe *probe;
    uint32_t time, first_value; /* places among the values */
    const uint32_t *scalars;    /* for each counter of the uC, its place after `first_value`, or AIE_NONE */
    uint32_t layer;             /* that starts here; AIE_NONE for the last point */
};

struct aie_unit {
    uint32_t uc;
    ARRAY(struct aie_point) points;
    ARRAY(struct aie_counter) counters;
    struct id_map counter_places; /* by address: a size_t */
};

struct aie_layer {
    const char *name;
    int64_t id;
    bool annotated;
};

struct aie_plan {
    struct aie_script script;
    struct aie_metadata metadata;
    enum aie_device device;
    bool bound;             /* to an ELF, so it is known which probes XRT dropped */
    bool recovered;         /* from a Python result, which has no places and no uC numbers */
    uint32_t *first_values; /* for each probe */
    uint32_t *order;        /* the probes by uC */
    size_t value_count;
    uint32_t start_time, end_time; /* places among the values, or AIE_NONE */
    ARRAY(struct aie_unit) units;
    ARRAY(struct aie_layer) layers;
    uint64_t signature;     /* equal for scripts that probe the same places of one kernel */
    struct map probe_names; /* made by the JSON reader */
    uint32_t *slots;        /* made by the buffer reader: the word of each value */
    uint32_t *blank;        /* and the buffer before a run */
    size_t blank_words;
};

/* `elf` may be NULL. `text` is overwritten. Call aie_plan_free() also after a failure. */
bool aie_plan_make(struct aie_plan *plan, const char *name, char *text, const struct aie_elf *elf,
                   struct warnings *warnings, tks_error *error);
void aie_plan_free(struct aie_plan *plan);

/* "VE2", "AIE4" or "unknown"; NULL if the script does not tell. */
const char *aie_device_name(enum aie_device device);

/* Whether VE2's clock and width are to be assumed for it. */
static inline bool aie_is_like_ve2(enum aie_device device)
{
    return device == AIE_DEVICE_UNTOLD || device == AIE_DEVICE_VE2;
}

static inline uint32_t aie_count_at(const struct aie_point *point, const uint32_t *values, size_t counter)
{
    return point->scalars[counter] == AIE_NONE ? AIE_UNFILLED : values[point->first_value + point->scalars[counter]];
}

/* Sets the increase from one reading to a later one, across a wrap. False if either is missing. */
static inline bool aie_increase(uint32_t from, uint32_t to, uint32_t *increase)
{
    *increase = to - from;
    return from != AIE_UNFILLED && to != AIE_UNFILLED;
}

#endif
