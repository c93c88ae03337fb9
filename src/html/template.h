/* The page without a trace, which holds the viewer and the engine. It is a file beside the program. */
#ifndef HTML_TEMPLATE_H
#define HTML_TEMPLATE_H

#include "base/arena.h"

struct page_template {
    const char *path;
    char *text;       /* to be freed */
    const char *tail; /* `text` ends where the trace goes, and this follows the trace */
};

bool template_read(struct page_template *page, struct arena *arena, tks_error *error);

#endif
