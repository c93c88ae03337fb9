/* The wave files of a ui_output folder. */
#ifndef ATT_DECODED_WAVE_H
#define ATT_DECODED_WAVE_H

#include "att/inventory.h"
#include "att/listing.h"
#include "att/sink.h"

/* Times beyond this can only come from damage, and would overflow sums. */
#define ATT_MAX_DECODED_TIME (INT64_C(1) << 56)

/* Reads the wave files among `files`, whose line numbers are those of `listing`. */
void att_decoded_read_waves(const struct att_file *files, size_t count, const struct att_listing *listing,
                            struct att_sink *sink);

#endif
