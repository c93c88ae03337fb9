/* Text that is made now and written later. All but its last 64 KiB waits in a scratch file beside the export. */
#ifndef GPU_EXPORT_SPOOL_H
#define GPU_EXPORT_SPOOL_H

#include "family/export_job.h"

struct spool_block {
    uint64_t offset;
    size_t size;
};

/* Shared by any number of spools. Set `job` and zero the rest. A failure stays in the job. */
struct spool_file {
    struct export_job *job;
    bool is_open;
    int descriptor;
    uint64_t size;
    ARRAY(uint64_t) free_offsets;
};

/* Zeroed is empty. It must not move once it is used. */
struct spool {
    struct out out;
    struct spool_file *file;
    ARRAY(struct spool_block) blocks;
};

/* Where to write the next item of a list, after a comma unless it is the first. */
struct out *spool_item(struct spool *spool, struct spool_file *file);
/* Moves the text to `to`, and leaves the spool empty. */
void spool_drain(struct spool *spool, struct out *to);
void spool_free(struct spool *spool);
void spool_file_close(struct spool_file *file);

static inline bool spool_is_empty(const struct spool *spool)
{
    return spool->out.text.count == 0 && spool->blocks.count == 0;
}

#endif
