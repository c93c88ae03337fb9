#include "gpu/capture/listing_read.h"

#include "gpu/capture/listing_csv.h"
#include "gpu/capture/listing_json.h"
#include "gpu/capture/rocprofv2.h"
#include "os/text_input.h"

#include <string.h>

static bool starts_as_json(struct input input, bool *is_json, tks_error *error)
{
    struct window window;
    if (!window_open_text(&window, input, error))
        return false;
    const char *start = (const char *)window.at;
    *is_json = start[strspn(start, " \t\r\n")] == '{';
    window_close(&window);
    return true;
}

bool att_listing_read(struct att_listing *listing, struct input input, struct amdgpu_program *program,
                      struct warnings *warnings, tks_error *error)
{
    listing->input = input;
    if (!starts_as_json(input, &listing->is_json, error))
        return false;
    tks_error problem;
    bool is_whole = listing->is_json ? att_listing_read_json(listing, program, &problem)
                                     : att_listing_read_csv(listing, program, warnings, &problem);
    /* Its rows are shorter than rocprofv3's, so no other listing needs this second look. */
    bool may_be_older = listing->is_json && (!is_whole || listing->missing_total);
    if (may_be_older && att_rocprofv2_wrote_listing(input)) {
        listing->rows.count = 0;
        return fail(error, TKS_ERROR_INPUT, "%s is " ATT_ROCPROFV2_OUTPUT, input.name);
    }
    if (!is_whole) {
        if (listing->rows.count == 0 || listing->is_too_long || problem.status == TKS_ERROR_MEMORY) {
            error_hand_over(&problem, error);
            return false;
        }
        listing->is_damaged = true;
        warn(warnings, "DAMAGED", "%s; only its first %zu rows are used", problem.message, listing->rows.count);
    }
    return att_listing_finish(listing, program, error);
}
