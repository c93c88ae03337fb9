/* The files that a copy of an NPU trace needs (family/file_sink.h). */
#ifndef NPU_COPY_WALK_H
#define NPU_COPY_WALK_H

#include "family/file_sink.h"
#include "npu/events/source.h"
#include "npu/results/reader.h"

bool result_walk_files(const struct aie_reader *reader, const struct file_sink *sink, tks_error *error);
bool event_walk_files(const struct event_source *source, const struct file_sink *sink, tks_error *error);

/* For both. A file that cannot be read becomes an empty one, which is just as useless, and keeps its place. */
bool copy_input(const struct file_sink *sink, struct input input, tks_error *error);
/* For a file of which only the name counts. */
bool copy_name(const struct file_sink *sink, const char *path, tks_error *error);

#endif
