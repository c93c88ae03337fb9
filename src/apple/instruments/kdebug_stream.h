/* The kdebug tables of a recording as the bytes of a version 3 file, so that one reader serves both. */
#ifndef APPLE_INSTRUMENTS_KDEBUG_STREAM_H
#define APPLE_INSTRUMENTS_KDEBUG_STREAM_H

#include "apple/instruments/kdebug_rows.h"

/* Zeroed but for `recording` is at the start. An error stays in the recording's source, and ends the bytes. */
struct kdebug_stream {
    struct recording *recording;
    /* Set it before the first record is read. The stacks of the tables then come as the records of samples. */
    bool has_samples;

    bool has_header, has_parts;
    ARRAY(struct stream_part *) parts; /* those that have a row left */
    ARRAY(struct given_record) given;  /* those with the newest time */
    struct out bytes;
    size_t bytes_taken;
};

size_t kdebug_stream_read(struct kdebug_stream *stream, void *bytes, size_t capacity);
void kdebug_stream_free(struct kdebug_stream *stream);

#endif
