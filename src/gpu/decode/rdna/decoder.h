/* The streams of RDNA1 to RDNA4, and of gfx1250. */
#ifndef GPU_DECODE_RDNA_DECODER_H
#define GPU_DECODE_RDNA_DECODER_H

#include "gpu/decode/stream.h"

/* The source stands at the header. */
void att_rdna_decode(struct att_stream *stream, struct att_source *source);

#endif
