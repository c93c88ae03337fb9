/* What the JSON documents about thread traces share. */
#ifndef GPU_REPORT_JSON_H
#define GPU_REPORT_JSON_H

#include "text/json_write.h"
#include "tickscope/gpu.h"

/* The members that describe a dispatch, inside an open object. */
void write_dispatch_json(struct json_writer *json, const tks_gpu_summary *summary);
/* "file" and "line", likewise. `frame` may be NULL. */
void write_json_line(struct json_writer *json, const tks_source_frame *frame);

#endif
