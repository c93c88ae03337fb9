/* The part of `export` that is only for --format html. */
#ifndef CLI_EXPORT_HTML_H
#define CLI_EXPORT_HTML_H

#include "cli/command.h"
#include "html/export.h"

extern const struct flag html_flags[];

/* Refuses these flags with another format, and those of other formats with this one. */
bool check_html_flags(const struct arguments *arguments, bool is_html, tks_error *error);

/* Writes to `path`, or with NULL to standard output, and says on standard error what the page holds. */
bool export_html(tks_trace *trace, const struct arguments *arguments, const char *path, tks_error *error);

#endif
