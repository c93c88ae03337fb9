/* Reading a listing in whichever form it has. */
#ifndef GPU_CAPTURE_LISTING_READ_H
#define GPU_CAPTURE_LISTING_READ_H

#include "gpu/capture/listing.h"

/* Reads either form, by its content, and adds its functions to `program`. Damage after the first rows is a warning.
 * `path` must outlive the listing. */
bool att_listing_read(struct att_listing *listing, const char *path, struct amdgpu_program *program,
                      struct warnings *warnings, tks_error *error);

#endif
