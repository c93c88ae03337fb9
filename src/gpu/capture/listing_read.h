/* Reading a listing in whichever form it has. */
#ifndef GPU_CAPTURE_LISTING_READ_H
#define GPU_CAPTURE_LISTING_READ_H

#include "gpu/capture/listing.h"

/* Reads either form, by its content, and adds its functions to `program`. Damage after the first rows is a warning.
 * What the input points to must outlive the listing. */
bool att_listing_read(struct att_listing *listing, struct input input, struct amdgpu_program *program,
                      struct warnings *warnings, tks_error *error);

#endif
