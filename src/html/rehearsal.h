/* Reads what the page will read, so that the one who exports hears of a problem, and not the one who gets the page. */
#ifndef HTML_REHEARSAL_H
#define HTML_REHEARSAL_H

#include "family/export_job.h"

/* Reads the job's trace, and compares the versions if there are several. A failure stays in the job. */
bool rehearse(struct export_job *job, tks_trace *const *versions, size_t version_count);

#endif
