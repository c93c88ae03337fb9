/* A page as text, for the terminal and for the MCP server. */
#ifndef FORMATS_PAGE_TEXT_H
#define FORMATS_PAGE_TEXT_H

#include "base/out.h"
#include "family/page.h"

void out_page(struct out *out, const struct page *page);

#endif
