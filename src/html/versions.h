/* The trace and its baselines, opened for the export. That reads each several times, and gives each warning once. */
#ifndef HTML_VERSIONS_H
#define HTML_VERSIONS_H

#include "base/map.h"
#include "html/export.h"

/* Zeroed is closed. It must not move while it is open. */
struct versions {
    ARRAY(tks_trace *) traces; /* the baselines, and then the trace */
    bool is_muted;
    const tks_options *given;
    struct map warnings; /* the messages that have been given */
};

/* `versions` must be closed either way. */
bool versions_open(struct versions *versions, const struct html_request *request, tks_error *error);
void versions_close(struct versions *versions);

static inline tks_trace *versions_latest(const struct versions *versions)
{
    return *ARRAY_LAST(&versions->traces);
}

#endif
