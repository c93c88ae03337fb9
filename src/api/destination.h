/* What an export may replace. */
#ifndef API_DESTINATION_H
#define API_DESTINATION_H

#include "base/arena.h"
#include "family/family.h"

struct destination {
    const char *path; /* with links resolved */
    enum { DESTINATION_NEW, DESTINATION_REPLACED, DESTINATION_STREAM /* a pipe or device */ } state;
};

/* Fails unless a file, or with `is_folder` a folder, may be written at `path`. */
bool destination_find(struct destination *destination, const char *path, bool is_folder, const tks_trace *trace,
                      struct arena *arena, tks_error *error);

#endif
