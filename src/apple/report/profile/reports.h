/* The reports on an Apple trace's profile, and on a run of Instruments. */
#ifndef APPLE_REPORT_PROFILE_REPORTS_H
#define APPLE_REPORT_PROFILE_REPORTS_H

#include "apple/report/profile/wording.h"

report_fn recording_info, profile_stats;

/* For two or more traces, as family_reports has it. */
bool profile_versions(tks_trace *const *traces, size_t count, const struct report_request *request,
                      struct report_sink *sink, double *slowdown, tks_error *error);

/* What `diff` shows of two or more profiles, the oldest first. Each must have samples. The last is compared in detail
 * with the one at `baseline`. */
void page_profile_diff(struct page *page, const struct activity *const *activities, size_t count, size_t baseline,
                       size_t top);
/* Fails, with a message for the user, unless they can be compared. */
bool check_profiles_comparable(const struct activity *const *activities, size_t count, tks_error *error);

#endif
