/* The flags that `view` and `serve` share. */
#ifndef CLI_VIEWER_FLAGS_H
#define CLI_VIEWER_FLAGS_H

#include "cli/open_trace.h"
#include "serve/serve.h"

extern const struct flag viewer_flags[];

/* The lists that `options` points to live in `arena`. */
bool viewer_options_from_flags(const struct arguments *arguments, struct arena *arena, struct query_options *options,
                               tks_error *error);

#endif
