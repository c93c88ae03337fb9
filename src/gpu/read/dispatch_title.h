/* How the command line, the reports and the viewer all name a dispatch. */
#ifndef GPU_READ_DISPATCH_TITLE_H
#define GPU_READ_DISPATCH_TITLE_H

#include "base/out.h"
#include "tickscope/gpu.h"

/* "Dispatch 6: gemm and 2 more", with the kernel cut to fit `width` characters; 0 is no limit. With `summary` NULL it
 * is only "Dispatch 6". In a trace of several ranks it begins "Dispatch 6 on process 4711 agent 26423". */
void out_dispatch_title(struct out *out, const tks_gpu_dispatch *dispatch, const tks_gpu_summary *summary,
                        size_t width);

/* "gfx950", else its family, else "unknown chip". */
const char *chip_label(const tks_gpu_summary *summary);

#endif
