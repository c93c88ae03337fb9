/* The wave files of a ui_output folder. */
#ifndef GPU_READ_DECODED_WAVE_H
#define GPU_READ_DECODED_WAVE_H

#include "gpu/capture/inventory.h"
#include "gpu/capture/listing.h"
#include "gpu/decode/sink.h"

/* Times beyond this can only come from damage, and would overflow sums. */
#define ATT_MAX_DECODED_TIME (INT64_C(1) << 56)

/* Reads the wave files among `files`, whose line numbers are those of `listing`. */
void att_decoded_read_waves(const struct att_file *files, size_t count, const struct att_listing *listing,
                            struct att_sink *sink);

#endif
