/* Pages as text, for the terminal and for the MCP server. */
#ifndef FORMATS_PAGE_TEXT_H
#define FORMATS_PAGE_TEXT_H

#include "family/reports.h"

/* With `has_colour`, emphasis becomes a terminal's escape codes. */
void out_page(struct out *out, const struct page *page, bool has_colour);

/* Set the first two and zero the rest. */
struct text_pages {
    struct out *out;
    bool has_colour;
    size_t count;
};

/* A sink that writes everything to `pages->out`, with an empty line between two pages. */
struct report_sink text_pages_sink(struct text_pages *pages);

#endif
