/* What a family's walk says of one trace, with the paths of this machine, all of them plain (paths.h). */
#ifndef HTML_WALK_H
#define HTML_WALK_H

#include "family/family.h"
#include "html/cargo.h"

struct walked_file {
    const char *path;
    struct cargo_file file; /* it has no place yet */
};

struct walked_flag {
    const char *name, *path;
};

/* Its texts and contents belong to the cargo. */
struct walk {
    const char *path; /* at which the copy is opened */
    ARRAY(struct walked_file) files;
    ARRAY(struct walked_flag) flags;
    text_list sources;
    size_t only_view; /* SIZE_MAX if the copy has all views */

    struct cargo *cargo;
    struct map paths; /* of the files */
    uint64_t bytes;
};

/* Walks the trace that was opened at `path`. Its notes go into the cargo. `walk` must be freed either way. */
bool walk_trace(struct walk *walk, tks_trace *trace, const char *path, bool wants_sources, struct cargo *cargo,
                tks_error *error);
void walk_free(struct walk *walk);

#endif
