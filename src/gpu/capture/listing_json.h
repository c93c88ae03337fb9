/* A listing as the code.json of a ui_output folder. */
#ifndef GPU_CAPTURE_LISTING_JSON_H
#define GPU_CAPTURE_LISTING_JSON_H

#include "gpu/capture/listing.h"

/* Adds its rows to the listing. After a failure, those before the damage are there. */
bool att_listing_read_json(struct att_listing *listing, struct amdgpu_program *program, tks_error *error);

#endif
