/* What is behind a tks_trace, and what each reader gives to make one. */
#ifndef FAMILY_FAMILY_H
#define FAMILY_FAMILY_H

#include "base/error.h"
#include "model/model.h"
#include "tickscope/trace.h"

struct trace_reader {
    tks_trace_kind kind;
    const char *expected; /* what it reads, for the message that a path is no trace */
    /* By content where it can, and quickly. It also claims what it can explain better than "not a trace". If it
     * could not look, it says why. */
    bool (*recognises)(const char *path, tks_error *error);
    /* Asked of a folder that no reader recognises: whether it holds a trace under another name. */
    bool (*holds_renamed)(const char *folder, tks_error *error);
    /* Returns the reader's own state. The options' texts are the caller's, and are gone after the call. */
    void *(*open)(const char *path, const tks_options *options, tks_error *error);
    void (*close)(void *state);
    /* Shows `visit` each file that a read may use, so that no output replaces one. A path may be NULL. */
    void (*list_files)(const void *state, void (*visit)(void *user, const char *path), void *user);

    /* For the viewer. A trace has views, such as dispatches, and the viewer shows one at a time. */
    bool (*load)(void *state, size_t view, struct model *model, tks_error *error);
    /* The rest are NULL if there is always one. This also gives the view to show first. */
    size_t (*count_views)(void *state, size_t *first);
    /* Called for each view with `reads` false, and later, in the background, with true. False if it was cancelled. */
    bool (*name_view)(void *state, size_t view, bool reads, struct out *name);
};

extern const struct trace_reader gpu_trace_reader, kdebug_trace_reader, aie_trace_reader;

struct tks_trace {
    const struct trace_reader *reader;
    void *state;
    tks_options options; /* only its numbers and callbacks: its texts were the caller's */
};

/* Fails with TKS_ERROR_ARGUMENT unless the trace is of this kind. */
bool trace_require_kind(const tks_trace *trace, tks_trace_kind kind, tks_error *error);

#endif
