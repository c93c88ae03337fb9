/* A listing as rocprofv3's stats CSV, also after a spreadsheet has saved it. */
#ifndef GPU_CAPTURE_LISTING_CSV_H
#define GPU_CAPTURE_LISTING_CSV_H

#include "gpu/capture/listing.h"

/* Adds its rows to the listing. After a failure, those before the damage are there. */
bool att_listing_read_csv(struct att_listing *listing, struct amdgpu_program *program, struct warnings *warnings,
                          tks_error *error);

#endif
