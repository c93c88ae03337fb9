/* What the parts of the rcv exporter share. A failure stays in the job. */
#ifndef GPU_EXPORT_RCV_H
#define GPU_EXPORT_RCV_H

#include "gpu/export/job_walk.h"
#include "gpu/export/spool.h"
#include "text/json_write.h"

enum { RCV_MAX_NAME = 256 };

/* A wave's file has three lists one after the other, and they all grow at once. */
struct rcv_wave {
    struct spool instructions, timeline, waits;
};

struct rcv_kernel {
    uint64_t code_object, address;
};

/* An engine's events of one kind. */
struct rcv_events {
    struct spool rows;
    uint64_t count;
    int64_t begin, end;
};

struct rcv {
    struct gpu_walk walk;
    struct spool_file scratch;
    struct atomic_file file; /* one is open at a time */
    struct json_writer json; /* to that file */

    /* Of the dispatch: */
    char folder[96];                                                                   /* "", or its name and a slash */
    struct spool wave_files, other_simd_files, shader_data_files, occupancy, realtime; /* a member for each engine */
    ARRAY(struct rcv_kernel) kernels;
    struct map kernel_numbers;

    /* Of the engine: */
    struct rcv_wave waves[TKS_GPU_LANES];
    ARRAY(struct rcv_slot *) slots; /* sorted */
    struct rcv_events events[ATT_EVENT_KINDS];
    uint8_t other_simd_cu;
};

/* From rcv_output.c: a new file in the dispatch's folder. Unless this gives NULL, close it. */
PRINTF_LIKE(2) struct out *rcv_open_file(struct rcv *rcv, const char *format, ...);
void rcv_close_file(struct rcv *rcv);

#define RCV_ADD_ROW(rcv, spool, ...)                                                                                   \
    rcv_add_row(rcv, spool, (const int64_t[]){__VA_ARGS__}, COUNT_OF(((const int64_t[]){__VA_ARGS__})))
void rcv_add_row(struct rcv *rcv, struct spool *spool, const int64_t *numbers, size_t count);
/* Empties the spool into the open file, as an array. */
void rcv_write_list(struct rcv *rcv, const char *key, struct spool *spool);

/* From rcv_waves.c. `user` is the struct rcv. */
void rcv_add_step(void *user, const struct walk_wave *wave, const struct walk_step *step);
void rcv_add_span(void *user, const struct walk_wave *wave, tks_gpu_span span);
void rcv_write_wave(void *user, const struct walk_wave *wave);
/* Adds the engine's wave files to `wave_files`. */
void rcv_list_waves(struct rcv *rcv);
void rcv_free_waves(struct rcv *rcv);

/* From rcv_events.c: a dispatch begins, an engine has an event, an engine ends. */
void rcv_begin_events(struct rcv *rcv);
void rcv_add_event(void *user, tks_gpu_event_kind kind, const void *event);
void rcv_end_events(struct rcv *rcv);
void rcv_free_events(struct rcv *rcv);

/* From rcv_sources.c: the source files that were saved with the capture. */
void rcv_copy_sources(struct rcv *rcv);

#endif
