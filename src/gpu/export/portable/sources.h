/* The source files of a portable copy. */
#ifndef GPU_EXPORT_PORTABLE_SOURCES_H
#define GPU_EXPORT_PORTABLE_SOURCES_H

#include "family/file_sink.h"
#include "gpu/export/portable/index.h"

/* Adds the files that rocprofv3 saved with a dispatch, and names the others. */
bool portable_add_sources(const struct portable_contents *contents, const struct file_sink *sink, tks_error *error);

#endif
