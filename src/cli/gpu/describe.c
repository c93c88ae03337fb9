#include "cli/gpu/describe.h"

#include "cli/console.h"

void write_dispatch_title(const tks_gpu_summary *summary, size_t width)
{
    console_style(STYLE_BOLD);
    out_dispatch_title(console_out(), summary->dispatch, summary, width);
    console_style(STYLE_PLAIN);
    out_char(console_out(), '\n');
}

tks_gpu_report_options report_options_from_flags(const struct arguments *arguments)
{
    size_t top = flag_number(arguments, "--top", 0);
    return (tks_gpu_report_options){sizeof(tks_gpu_report_options),
                                    (tks_gpu_format)flag_number(arguments, "--format", 0),
                                    .top = top == 0 && flag_text(arguments, "--top") ? SIZE_MAX : top};
}
