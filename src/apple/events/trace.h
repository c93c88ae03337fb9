/* The state behind a tks_trace of this family. */
#ifndef APPLE_EVENTS_TRACE_H
#define APPLE_EVENTS_TRACE_H

#include "base/arena.h"
#include "family/family.h"
#include "tickscope/kdebug.h"

/* A tks_trace only remembers how to start a pass. */
struct kdebug_trace {
    struct arena arena;
    const char *path, *file; /* they differ for a folder */
    tks_kdebug_options options;
};

#endif
