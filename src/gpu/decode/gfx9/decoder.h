/* The streams of MI200, MI300 and MI350. */
#ifndef GPU_DECODE_GFX9_DECODER_H
#define GPU_DECODE_GFX9_DECODER_H

#include "gpu/decode/stream.h"

/* The source stands at the header. */
void att_gfx9_decode(struct att_stream *stream, struct att_source *source);

#endif
