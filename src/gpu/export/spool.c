#include "gpu/export/spool.h"

#include "os/staging.h"
#include "os/window.h"

#include <unistd.h>

enum { BLOCK_BYTES = 64 * 1024 };

static uint64_t take_offset(struct spool_file *file)
{
    if (file->free_offsets.count > 0)
        return file->free_offsets.items[--file->free_offsets.count];
    file->size += BLOCK_BYTES;
    return file->size - BLOCK_BYTES;
}

static bool spill(void *user, const char *bytes, size_t length)
{
    struct spool *spool = user;
    struct spool_file *file = spool->file;
    struct export_job *job = file->job;
    if (!file->is_open) {
        file->descriptor = staging_create_scratch(job->path);
        file->is_open = file->descriptor >= 0;
    }
    for (size_t done = 0; done < length; done += BLOCK_BYTES) {
        struct spool_block block = {take_offset(file), MIN(length - done, BLOCK_BYTES)};
        if (!file->is_open || !file_write_at(file->descriptor, bytes + done, block.size, block.offset))
            return fail_errno(&job->failure, "write", job->path);
        if (!ARRAY_PUSH(&spool->blocks, block))
            return fail_memory(&job->failure);
    }
    return true;
}

struct out *spool_item(struct spool *spool, struct spool_file *file)
{
    if (spool_is_empty(spool)) {
        spool->file = file;
        spool->out.write = spill;
        spool->out.user = spool;
    } else {
        out_char(&spool->out, ',');
    }
    return &spool->out;
}

static bool read_back(struct spool_file *file, struct spool_block block, struct out *to)
{
    return export_copy(file->job, file->descriptor, block.offset, block.size, file->job->path, to) &&
           export_has_memory(file->job, ARRAY_PUSH(&file->free_offsets, block.offset));
}

void spool_drain(struct spool *spool, struct out *to)
{
    if (spool->out.failed && export_ok(spool->file->job))
        fail_memory(&spool->file->job->failure);
    for (size_t i = 0; i < spool->blocks.count; i++)
        if (!read_back(spool->file, spool->blocks.items[i], to))
            break;
    out_bytes(to, spool->out.text.items, spool->out.text.count);
    spool->blocks.count = spool->out.text.count = 0;
}

void spool_free(struct spool *spool)
{
    out_free(&spool->out);
    free(spool->blocks.items);
}

void spool_file_close(struct spool_file *file)
{
    if (file->is_open)
        close(file->descriptor);
    free(file->free_offsets.items);
}
