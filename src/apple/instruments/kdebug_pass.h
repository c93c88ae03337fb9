/* A kdebug pass over the kdebug tables of a recording. Their rows are merged by time, and one that several stores hold
 * comes once. A tick is a nanosecond after the run's start. */
#ifndef APPLE_INSTRUMENTS_KDEBUG_PASS_H
#define APPLE_INSTRUMENTS_KDEBUG_PASS_H

#include "apple/events/pass.h"
#include "apple/instruments/open.h"

#define KDEBUG_NEEDS_NO_TIMEBASE "--timebase is for raw traces. Instruments has already turned ticks into nanoseconds"

struct recording_options recording_options_of(const tks_kdebug_options *options);

/* The recording must outlive the pass. */
tks_kdebug *kdebug_pass_of_recording(struct recording *recording, const tks_kdebug_options *options, tks_error *error);
/* Opens the recording too, and unless `bundle` is given also finds that at `path`. Fails if it has no such table. */
tks_kdebug *kdebug_pass_of_bundle(const char *path, const struct bundle *bundle, const tks_kdebug_options *options,
                                  tks_error *error);

#endif
