/* The streams of RDNA1 to RDNA4, and of gfx1250. */
#ifndef ATT_RDNA_H
#define ATT_RDNA_H

#include "att/stream.h"

/* The source stands at the header. */
void att_rdna_decode(struct att_stream *stream, struct att_source *source);

#endif
