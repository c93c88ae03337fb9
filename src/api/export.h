/* The part of tks_export() that the program also uses, for a format of its own. */
#ifndef API_EXPORT_H
#define API_EXPORT_H

#include "family/export_format.h"

/* Writes to `path` whole or not at all, or with NULL to the job's callback. A failure stays in the job. */
void export_run(struct export_job *job, const struct export_format *format, const char *path);

#endif
