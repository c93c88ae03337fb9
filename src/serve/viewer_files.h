/* The viewer's files, which the build puts into the program. */
#ifndef SERVE_VIEWER_FILES_H
#define SERVE_VIEWER_FILES_H

#include <stddef.h>

struct viewer_file {
    const char *name;
    const unsigned char *bytes;
    size_t size;
};

/* Up to one without a name. */
extern const struct viewer_file viewer_files[];

#endif
