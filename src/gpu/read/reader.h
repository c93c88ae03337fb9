/* The thread trace reader: the dispatches at one path, and reading them in parallel. */
#ifndef GPU_READ_READER_H
#define GPU_READ_READER_H

#include "gpu/capture/library.h"
#include "gpu/decode/stream.h"
#include "gpu/read/ranks.h"

struct att_reader {
    tks_options options; /* only its numbers and callbacks: its texts were the caller's */
    const char *path;
    bool was_file;       /* of a portable copy, these two tell of its original */
    bool is_picked_from; /* the options had picks */
    struct att_inventory inventory;
    att_ranks ranks; /* also those that the options leave out */
    struct att_library library;
    struct att_answers *records; /* unless NULL, reads keep their answers here: one for each dispatch */
};

struct att_reader *att_reader_open(const char *path, const tks_options *options, tks_error *error);
void att_reader_close(struct att_reader *reader);

/* As tks_gpu_read(). With `names_only` it skips all that kernel names do not need, and keeps warnings to itself. */
bool att_reader_read(struct att_reader *reader, const tks_gpu_visitor *visitor, bool names_only, tks_error *error);

/* NULL if there is no such instruction. Safe on any thread. */
const struct amdgpu_function *att_reader_function_of(struct att_reader *reader, uint32_t instruction);

/* The totals that AMD's tools recorded, if the summary is of a TKS_GPU_TOTALS dispatch. Otherwise NULL. */
const struct att_listing *att_recorded_totals(const tks_gpu_summary *summary);

/* Which GPU of the machine ran the dispatch; 0 if no results file says. The summary must be the reader's own. */
uint64_t att_gpu_node(const tks_gpu_summary *summary);

/* From the header of its first usable stream, or from its ui_output folder. */
enum amdgpu_isa att_dispatch_isa(const struct att_reader *reader, size_t dispatch);

#endif
