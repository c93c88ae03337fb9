/* The source files that a trace names, placed so that the page's source pane finds each by that name. */
#ifndef HTML_SOURCES_H
#define HTML_SOURCES_H

#include "family/request.h"
#include "html/cargo.h"

/* Reads only what the source pane may read (family/source_file.h). A name may come more than once. */
bool carry_sources(struct cargo *cargo, const text_list *names, const struct source_roots *roots, tks_error *error);

#endif
