/* A family is one sort of hardware with its traces. This is all that the rest of Tickscope knows of one.
 * docs/architecture.md says how to add a family. */
#ifndef FAMILY_FAMILY_H
#define FAMILY_FAMILY_H

#include "base/out.h"
#include "tickscope/trace.h"

struct export_format;
struct family_reports;
struct family_tools;
struct family_viewer;
struct file_sink;
struct mount;
struct stack_sink;
struct table_sink;
struct timeline_sink;

struct trace_family {
    tks_trace_kind kind; /* no two families have the same */
    const char *name;    /* for programs: "gpu" */

    /* For people: */
    const char *title;       /* "AMD GPU thread traces" */
    const char *expected;    /* what it reads, for the message that a path is no trace */
    const char *inputs_help; /* what PATH can be, as whole lines of --help */
    const char *tables_help; /* the tables of `dump`, likewise */

    /* A path may lead into a zip archive, which os/input.h and os/folder.h then read as a folder. */

    /* Judges by content where it can, and quickly. It also claims what it can explain better than "not a trace". If it
     * could not look, it says why. */
    bool (*recognises)(const char *path, tks_error *error);
    /* Asked of a folder that no family recognises: whether it holds a trace under another name. May be NULL. */
    bool (*holds_renamed)(const char *folder, tks_error *error);
    /* Whether the path is a zip archive that the family reads as one file, and not as a folder. May be NULL. */
    bool (*reads_archive)(const char *path, tks_error *error);
    /* Returns the family's own state. The options' texts are the caller's, and are gone after the call. */
    void *(*open)(const char *path, const tks_options *options, tks_error *error);
    void (*close)(void *state);
    /* Shows `visit` each file that a read may use, so that no output replaces one. A path may be NULL. */
    void (*list_files)(const void *state, void (*visit)(void *user, const char *path), void *user);

    /* Writes a table as CSV, and may stop once `out` has failed. */
    bool (*dump)(tks_trace *trace, const char *table, struct out *out, tks_error *error);

    /* Each walk reads the trace into one kind of sink, and so serves every format of that kind. A failure stays in the
     * sink's job. A family that has nothing for a sink leaves its walk NULL. */
    void (*walk_timeline)(struct timeline_sink *sink);
    void (*walk_tables)(struct table_sink *sink);
    void (*walk_stacks)(struct stack_sink *sink);
    bool has_choice_of_stacks; /* walk_stacks heeds tks_export_options.stacks */
    /* Names all that a copy of the trace needs, of what the options select. NULL copies what `list_files` shows. */
    bool (*walk_files)(tks_trace *trace, const struct file_sink *sink, tks_error *error);
    /* The formats that only this family can be written in, up to a NULL. May be NULL. */
    const struct export_format *const *formats;

    const struct family_reports *reports; /* family/reports.h */
    const struct family_viewer *viewer;   /* family/viewer.h */
    const struct family_tools *tools;     /* family/tools.h; may be NULL */
};

struct tks_trace {
    const struct trace_family *family;
    void *state;
    struct mount *mount; /* of the zip archive that it lies in, or NULL */
    tks_options options; /* only its numbers and callbacks: its texts were the caller's */
};

/* Takes the family's `state`, and closes that if memory runs out. */
tks_trace *trace_new(const struct trace_family *family, void *state, const tks_options *options, tks_error *error);

/* Fails with TKS_ERROR_ARGUMENT unless the trace is of this kind. */
bool trace_require_kind(const tks_trace *trace, tks_trace_kind kind, tks_error *error);

#endif
