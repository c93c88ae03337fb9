/* The streams of MI200, MI300 and MI350. */
#ifndef ATT_GFX9_H
#define ATT_GFX9_H

#include "att/stream.h"

/* The stream's window stands at the header. */
void att_gfx9_decode(struct att_stream *stream);

#endif
