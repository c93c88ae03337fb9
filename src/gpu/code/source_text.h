/* A source line as rocprofv3 writes it. */
#ifndef GPU_CODE_SOURCE_TEXT_H
#define GPU_CODE_SOURCE_TEXT_H

#include "base/out.h"
#include "tickscope/gpu_code.h"

#define SOURCE_TEXT_ARROW " -> "

/* "file:line -> file:line", innermost first, in place of what `scratch` held. NULL when memory runs out. */
const char *source_text(struct out *scratch, const tks_source_frame *source, bool with_callers);

#endif
