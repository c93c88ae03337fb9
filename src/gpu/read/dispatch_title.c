#include "gpu/read/dispatch_title.h"

#include "base/text.h"
#include "text/layout.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_START_BYTES = 400, LEAST_KERNEL_WIDTH = 24 };

void out_dispatch_title(struct out *out, const tks_gpu_dispatch *dispatch, const tks_gpu_summary *summary, size_t width)
{
    char number[24] = "", start[MAX_START_BYTES], end[40] = "";
    if (dispatch->number)
        snprintf(number, sizeof number, " %" PRIu64, dispatch->number);
    snprintf(start, sizeof start, "Dispatch%s%s%.300s%s%s", number, dispatch->rank_name[0] ? " on " : "",
             dispatch->rank_name, dispatch->synthetic ? " (synthetic)" : "", summary ? ": " : "");
    out_text(out, start);
    if (!summary)
        return;
    if (summary->kernel_count > 1)
        snprintf(end, sizeof end, " and %zu more", summary->kernel_count - 1);
    size_t room = width - MIN(width, strlen(start) + strlen(end));
    out_clipped(out, summary->kernel_count ? summary->kernels[0] : "no kernel seen",
                width ? MAX(room, LEAST_KERNEL_WIDTH) : 0);
    out_text(out, end);
}

const char *chip_label(const tks_gpu_summary *summary)
{
    if (summary->chip[0])
        return summary->chip;
    return text_equal(summary->family, "gfx9") ? "gfx9 family" : summary->family[0] ? summary->family : "unknown chip";
}
