/* What an export may replace. */
#ifndef API_DESTINATION_H
#define API_DESTINATION_H

#include "base/arena.h"
#include "family/export_format.h"

struct destination {
    const char *path; /* with links resolved */
    enum { DESTINATION_NEW, DESTINATION_REPLACED, DESTINATION_STREAM /* a pipe or device */ } state;
};

/* Fails unless the format's file or folder may be written at `path`. */
bool destination_find(struct destination *destination, const char *path, const struct export_format *format,
                      const tks_trace *trace, struct arena *arena, tks_error *error);

#endif
