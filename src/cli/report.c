#include "cli/report.h"

#include "base/size.h"
#include "formats/page_text.h"

#include <strings.h>

enum report_format format_from_flags(const struct arguments *arguments)
{
    const char *format = flag_text(arguments, "--format");
    if (format && strcasecmp(format, "json") == 0)
        return REPORT_JSON;
    if (format && strcasecmp(format, "csv") == 0)
        return REPORT_CSV;
    return REPORT_PAGES;
}

struct report_request request_from_flags(const struct arguments *arguments)
{
    size_t top = size_clamped(flag_number(arguments, "--top", 0));
    bool wants_all = top == 0 && flag_text(arguments, "--top");
    return (struct report_request){.format = format_from_flags(arguments),
                                   .top = wants_all ? SIZE_MAX : top,
                                   .width = console_width(),
                                   .by = flag_text(arguments, "--by"),
                                   .wants_each = flag_text(arguments, "--each") != NULL};
}

struct report_sink *console_sink(void)
{
    static struct text_pages pages;
    static struct report_sink sink;
    pages = (struct text_pages){.out = console_out(), .has_colour = console_has_colour()};
    sink = text_pages_sink(&pages);
    sink.take_note = console_note;
    return &sink;
}
