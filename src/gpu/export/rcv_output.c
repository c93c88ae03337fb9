/* Writes the files of an rcv export, and the lists of numbers that wait for them. */
#include "base/put.h"
#include "gpu/export/rcv.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_NUMBER_BYTES = 22 };

struct out *rcv_open_file(struct rcv *rcv, const char *format, ...)
{
    char name[sizeof rcv->folder + RCV_MAX_NAME];
    size_t length = (size_t)snprintf(name, sizeof name, "%s", rcv->folder);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name + length, sizeof name - length, format, arguments);
    va_end(arguments);
    struct export_job *job = rcv->walk.job;
    if (!export_ok(job) || !atomic_folder_add_file(job->folder, name, &rcv->file, &job->failure))
        return NULL;
    rcv->json = (struct json_writer){.out = &rcv->file.out};
    return &rcv->file.out;
}

void rcv_close_file(struct rcv *rcv)
{
    if (export_ok(rcv->walk.job))
        atomic_file_commit(&rcv->file, false, &rcv->walk.job->failure);
    else
        atomic_file_abandon(&rcv->file);
}

void rcv_add_row(struct rcv *rcv, struct spool *spool, const int64_t *numbers, size_t count)
{
    struct out *out = spool_item(spool, &rcv->scratch);
    char *at = put_begin(out, count * MAX_NUMBER_BYTES);
    for (size_t i = 0; at && i < count; i++)
        at = put_i64(put_text(at, i ? "," : "["), numbers[i]);
    if (at)
        put_end(out, put_text(at, "]"));
}

void rcv_write_list(struct rcv *rcv, const char *key, struct spool *spool)
{
    jw_array(&rcv->json, key);
    spool_drain(spool, rcv->json.out);
    jw_end_array(&rcv->json);
}
