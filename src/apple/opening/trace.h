/* The state behind a tks_trace of this family. It only remembers how to start a read. */
#ifndef APPLE_OPENING_TRACE_H
#define APPLE_OPENING_TRACE_H

#include "apple/events/pass.h"
#include "apple/instruments/open.h"
#include "family/family.h"

struct apple_trace {
    struct arena arena;
    tks_kdebug_options options; /* its `run` is the one that is read */

    bool is_of_instruments; /* its tables are read, and not a raw trace */
    struct bundle bundle;

    /* Of a raw trace: */
    const char *path;
    const char *file;    /* that holds the records; for a folder it is not the path */
    bool hides_a_bundle; /* the folder also has tables of Instruments */
};

#define RAW_IN_BUNDLE_NOTE                                                                                             \
    "This is the raw recording inside the bundle. --run N shows the tables that Instruments made."

bool apple_recognises(const char *path, tks_error *error);
bool apple_holds_renamed(const char *folder, tks_error *error);

struct apple_trace *apple_trace_open(const char *path, const tks_options *options, tks_error *error);
/* Takes NULL. */
void apple_trace_close(struct apple_trace *trace);

/* Sets `*is_of_instruments` to whether the path's tables are to be read. A raw recording inside a bundle comes first,
 * unless a run is asked for. False only when memory runs out. */
bool apple_choose_reader(const char *path, uint32_t run, bool *is_of_instruments, tks_error *error);

/* These two start a read. A run of 0 is the trace's own. */
struct recording *apple_open_recording(const struct apple_trace *trace, uint32_t run, tks_error *error);
tks_kdebug *apple_open_pass(const struct apple_trace *trace, const tks_kdebug_options *options, tks_error *error);

#endif
