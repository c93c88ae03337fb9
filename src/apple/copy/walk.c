#include "apple/copy/walk.h"

#include "apple/copy/copying.h"

static bool copy_codes(struct copying *copying)
{
    const struct file_sink *sink = copying->sink;
    const char *codes = copying->trace->options.codes;
    if (!codes)
        return true;
    return copying_add_input(copying, codes, input_of_file(codes)) &&
           sink->add_path_flag(sink->user, "--codes", codes, copying->error);
}

bool apple_walk_files(tks_trace *trace, const struct file_sink *sink, tks_error *error)
{
    struct copying copying = {.trace = trace->state, .sink = sink, .error = error};
    bool ok = copying.trace->is_of_instruments ? copy_recording(&copying) : copy_raw_trace(&copying);
    if (ok)
        ok = copy_codes(&copying);
    arena_free(&copying.arena);
    return ok;
}
