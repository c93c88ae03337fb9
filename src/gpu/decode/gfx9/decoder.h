/* The streams of MI200, MI300 and MI350. */
#ifndef ATT_GFX9_H
#define ATT_GFX9_H

#include "att/stream.h"

/* The source stands at the header. */
void att_gfx9_decode(struct att_stream *stream, struct att_source *source);

#endif
