/* One HTML file that holds the viewer, the engine as WebAssembly, and a copy of a trace. docs/html.md describes it. */
#ifndef HTML_EXPORT_H
#define HTML_EXPORT_H

#include "family/export_format.h"
#include "query/query.h"

/* It is not among the library's formats, and only html_export() can write it. */
extern const struct export_format html_format;

struct html_request {
    tks_trace *trace;
    const char *path;             /* where it was opened */
    struct query_options options; /* those that it was opened with, the baselines and the source roots */
    /* The same options as the words of a command line, but for those that name a path; and those paths. */
    const char *const *flag_words;
    size_t flag_word_count;
    const char *const *given_paths;
    size_t given_path_count;
    bool wants_sources;

    const char *output; /* NULL: the page goes to `write` */
    tks_write_fn *write;
    void (*on_note)(const char *sentence); /* gets what the page holds, once it is written */
};

bool html_export(const struct html_request *request, tks_error *error);

#endif
