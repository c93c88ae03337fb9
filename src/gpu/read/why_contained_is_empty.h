/* Why a dispatch of an .rgp capture or a tinygrad profile has no record. rocprofv3's flags are no help there. */
#ifndef GPU_READ_WHY_CONTAINED_IS_EMPTY_H
#define GPU_READ_WHY_CONTAINED_IS_EMPTY_H

#include "gpu/read/summary.h"

/* The text lives as long as the summary. NULL when memory runs out. */
const char *att_why_contained_is_empty(struct att_summary *summary, const struct att_capture *capture);

#endif
