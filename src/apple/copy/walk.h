/* The files that a copy of an Apple trace needs (family/file_sink.h). It gets only what a reader is known to use, so
 * whatever else a file holds about the device is left out, in this version of Instruments and in later ones. */
#ifndef APPLE_COPY_WALK_H
#define APPLE_COPY_WALK_H

#include "family/family.h"

bool apple_walk_files(tks_trace *trace, const struct file_sink *sink, tks_error *error);

#endif
