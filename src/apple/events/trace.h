/* The state behind a tks_trace of this family. */
#ifndef APPLE_EVENTS_TRACE_H
#define APPLE_EVENTS_TRACE_H

#include "apple/events/pass.h"
#include "family/family.h"

/* A tks_trace only remembers how to start a pass. */
struct kdebug_trace {
    struct arena arena;
    struct kdebug_location location;
    const char *file; /* that holds the records; for a folder it is not the location's path */
    tks_kdebug_options options;
};

#endif
