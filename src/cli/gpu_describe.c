#include "cli/gpu_describe.h"

#include "base/text.h"
#include "cli/console.h"

#include <inttypes.h>
#include <stdio.h>

void write_dispatch_title(const tks_gpu_summary *summary, size_t width)
{
    const tks_gpu_dispatch *dispatch = summary->dispatch;
    char start[80], end[40] = "";
    if (dispatch->number)
        snprintf(start, sizeof start, "Dispatch %" PRIu64 "%s: ", dispatch->number,
                 dispatch->synthetic ? " (synthetic)" : "");
    else
        snprintf(start, sizeof start, "Dispatch%s: ", dispatch->synthetic ? " (synthetic)" : "");
    if (summary->kernel_count > 1)
        snprintf(end, sizeof end, " and %zu more", summary->kernel_count - 1);
    console_style(STYLE_BOLD);
    out_text(console_out(), start);
    out_clipped(console_out(), summary->kernel_count ? summary->kernels[0] : "no kernel seen",
                width > strlen(start) + strlen(end) ? width - strlen(start) - strlen(end) : 0);
    out_text(console_out(), end);
    console_style(STYLE_PLAIN);
    out_char(console_out(), '\n');
}

const char *chip_label(const tks_gpu_summary *summary)
{
    if (summary->chip[0])
        return summary->chip;
    return text_equal(summary->family, "gfx9") ? "gfx9 family" : summary->family[0] ? summary->family : "unknown chip";
}

tks_gpu_report_options report_options_from_flags(const struct arguments *arguments)
{
    size_t top = flag_number(arguments, "--top", 0);
    return (tks_gpu_report_options){sizeof(tks_gpu_report_options),
                                    (tks_gpu_format)flag_number(arguments, "--format", 0),
                                    .top = top == 0 && flag_text(arguments, "--top") ? SIZE_MAX : top};
}
