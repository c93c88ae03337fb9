/* Gives the files of a trace and its baselines their places in the page, which tell nothing of this machine.
 *
 * Each trace has a root, such as /files/trace. That stands for the folder around the trace, or for one a little higher
 * if the family found files there. What lies elsewhere goes below /files/extra-N. */
#ifndef HTML_PLACES_H
#define HTML_PLACES_H

#include "html/walk.h"

/* A file or folder of this machine, and its place. */
struct anchor {
    const char *path, *place;
};

typedef ARRAY(struct anchor) anchor_list;

/* Zeroed but for `cargo`, it is empty. */
struct places {
    struct cargo *cargo;
    text_list given;     /* the paths in the user's flags */
    anchor_list flagged; /* the paths in the copy's flags, which all traces share */
    struct map flags;    /* those flags, by name and path */
    struct map extras;   /* the place of each folder, or given path, that lies outside the roots */
    /* The files to which a link leads out of the trace's folder, and the first one's target. */
    size_t linked_count;
    const char *first_linked;
};

bool places_add_given(struct places *places, const char *path, tks_error *error);
/* Puts the walk's files and flags in the cargo. Returns the place at which the trace is opened; NULL on failure. */
const char *places_add_walk(struct places *places, const struct walk *walk, const char *root, tks_error *error);
void places_free(struct places *places);

#endif
