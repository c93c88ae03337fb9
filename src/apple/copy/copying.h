/* What the steps of the walk share. Each step gives false after it has filled `error`. */
#ifndef APPLE_COPY_COPYING_H
#define APPLE_COPY_COPYING_H

#include "apple/copy/device_ids.h"
#include "apple/opening/trace.h"
#include "family/file_sink.h"

struct copying {
    const struct apple_trace *trace;
    const struct file_sink *sink;
    tks_error *error;
    struct device_ids ids;
    struct arena arena;
};

/* These take the NULL of a path that could not be made. */
bool copying_add_input(struct copying *copying, const char *path, struct input content);
bool copying_add_bytes(struct copying *copying, const char *path, const void *bytes, size_t size);
bool copying_add_note(struct copying *copying, const char *sentence);

/* From raw.c and recording.c. */
bool copy_raw_trace(struct copying *copying);
bool copy_recording(struct copying *copying);

/* From chunks.c and xml.c. Their context is the struct apple_trace. */
file_maker_fn write_used_chunks, write_used_xml;

/* From form.c. It also learns the device's ids. */
bool copy_form(struct copying *copying, const struct recording *recording);

/* From symbols.c. Call these once the namer has named all that the viewer can show. */
bool copy_symbols_into_bundle(struct copying *copying, const struct apple_namer *namer);
bool copy_symbols_beside(struct copying *copying, const struct apple_namer *namer, const char *trace_file);
bool name_source_files(struct copying *copying, const struct apple_namer *namer);

#endif
