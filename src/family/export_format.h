/* A format of tks_export(). docs/architecture.md says how to add one. */
#ifndef FAMILY_EXPORT_FORMAT_H
#define FAMILY_EXPORT_FORMAT_H

#include "family/export_job.h"

/* Where a format gets its data from. */
enum export_source {
    EXPORT_FROM_TIMELINE,
    EXPORT_FROM_TABLES,
    EXPORT_FROM_STACKS,
    EXPORT_FROM_OWN_FAMILY, /* it is among one family's `formats`, and reads that family's trace itself */
};

enum export_output {
    EXPORT_TO_STREAM, /* it writes `job->out` from start to end, so that may also be a pipe or a callback */
    EXPORT_TO_FILE,   /* it needs `job->file` */
    EXPORT_TO_FOLDER, /* it needs `job->folder` */
};

struct export_format {
    tks_export_format number; /* programs store it, so it never changes and no two formats have the same */
    const char *name;         /* as --format takes it */
    const char *summary;      /* one line of --help */
    enum export_source source;
    enum export_output output;
    bool is_binary; /* so it is not written to a terminal */
    /* For a folder: the names of the files and of the folders that it writes, as patterns of fnmatch() up to a NULL.
     * An earlier export that holds anything else is not replaced. */
    const char *const *file_patterns, *const *folder_patterns;
    /* A failure stays in the job. */
    void (*write)(struct export_job *job);
};

#endif
