/* How the reports on profiles name things. The texts last as long as the page. */
#ifndef APPLE_REPORT_PROFILE_WORDING_H
#define APPLE_REPORT_PROFILE_WORDING_H

#include "apple/analysis/activity/activity.h"
#include "family/reports.h"
#include "text/json_write.h"

const char *page_duration(struct page *page, int64_t nanoseconds);
/* "12.35 ms", "1,200 cycles" or "40 samples" */
const char *page_weight(struct page *page, enum profile_unit unit, uint64_t weight);
const char *page_share(struct page *page, uint64_t part, uint64_t whole);

/* These take NULL. A long name loses its middle, since its end tells most. */
const char *page_function(struct page *page, const struct apple_frame *frame);
const char *page_thread(struct page *page, const struct kdebug_thread *thread); /* "main 5001 of Safari(301)" */
const char *process_label(const struct kdebug_process *process);
/* "main.c:12"; "" without a line. */
const char *page_line(struct page *page, const struct apple_frame *frame);

/* The trace's name, and for Instruments its run. It says so if the trace is synthetic. */
const char *page_title_of(struct page *page, const struct activity *activity);
/* Adds what the user should know of the profile's names and weights, if anything. */
void page_profile_caveats(struct page *page, const struct activity *activity);
/* Why it has none, as a sentence. */
const char *why_no_samples(const struct activity *activity);

/* The weight of the samples whose innermost frame has a name. */
uint64_t named_weight(const struct apple_profile *profile);

/* The members that say which trace a document is of, and what its samples weigh. */
void write_activity_head(struct json_writer *json, const struct activity *activity);
/* These add members too, which are null for NULL. */
void write_process_members(struct json_writer *json, const struct kdebug_process *process);
void write_thread_members(struct json_writer *json, const struct kdebug_thread *thread);
void write_function_members(struct json_writer *json, const struct apple_frame *frame);

#endif
