/* What the parts that read the settings share. */
#ifndef NPU_SETUP_CHOICE_H
#define NPU_SETUP_CHOICE_H

#include "npu/setup/settings.h"

/* A value, and the key that messages call it by. Its text has no white space, and is NULL if it is not set. */
struct aie_value {
    const char *key;
    const char *text;
};

/* The metric sets of one inference. */
struct aie_choice {
    struct aie_value interface, core, memory_tile;
};

/* All settings, from wherever they came. */
struct aie_choices {
    struct aie_choice single;
    ARRAY(struct aie_choice) runs; /* of profile_runs */
    struct aie_value input_ports, conflict_points, start_inference;
};

struct aie_chooser {
    const struct aie_settings *settings;
    const struct aie_geometry *geometry;
    unsigned columns;
    struct arena arena;
    struct warnings *warnings;
    tks_error *error;
};

/* These fill the chooser's error when they fail. */

/* Joins the keys of xrt.ini with the runtime config, which wins. The caller frees `runs`, also after a failure. */
bool aie_read_choices(struct aie_chooser *chooser, struct aie_choices *choices);
bool aie_choose_interface_tiles(struct aie_chooser *chooser, struct aie_value sets, struct aie_setup *setup);
/* Each takes a list of points, such as "{1,1:2},{5,1:1}". */
bool aie_choose_input_ports(struct aie_chooser *chooser, struct aie_value points, struct aie_setup *setup);
bool aie_choose_conflicts(struct aie_chooser *chooser, struct aie_value points, struct aie_setup *setup);

static inline bool aie_refuse_item(const struct aie_chooser *chooser, const char *key, const char *item,
                                   const char *why, const char *more)
{
    return fail(chooser->error, TKS_ERROR_INPUT, "%s: \"%s\" %s%s", key, item, why, more);
}

static inline void aie_warn_outside(const struct aie_chooser *chooser, const char *key, const char *item)
{
    warn(chooser->warnings, "COLUMN_OUTSIDE", "%s: \"%s\" reaches past the partition, whose columns are 0 to %u", key,
         item, chooser->columns - 1);
}

#endif
