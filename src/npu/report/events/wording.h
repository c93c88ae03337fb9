/* What all reports on an event trace say in the same way. */
#ifndef NPU_REPORT_EVENTS_WORDING_H
#define NPU_REPORT_EVENTS_WORDING_H

#include "family/page.h"
#include "npu/analysis/events/summary.h"
#include "text/json_write.h"

#define CORE_TIME_MEANING "A core's time runs from its first call to the end of its last."

/* The names of the viewer's styles, whose colours the charts have too. */
#define STYLE_OF_CALLS "call"
#define STYLE_OF_VECTORS "vector instruction"
#define STYLE_OF_TRANSFERS "port moves data"
#define STYLE_OF_WAITS "waiting"
#define STYLE_OF_CONFLICTS "memory stall or conflict"
enum { CALL_STYLES = 5 };
extern const char *const call_style_names[CALL_STYLES];
/* The place in those of the style of a group's calls. */
size_t call_style_of(const struct call_list *list, size_t group);

/* The title, and whether the capture can be trusted. */
void page_capture_head(struct page *page, const struct event_capture *capture);
/* The last line of that: its units, its length and whether it is complete. */
void page_capture_size(struct page *page, const struct event_capture *capture);
/* "incomplete: the buffer is full; its start is missing", or "complete". */
const char *page_completeness(struct page *page, const struct event_capture *capture);

/* "1,234 cycles", with the time if the clock is known. */
const char *page_cycles(struct page *page, const struct event_capture *capture, int64_t cycles);
/* "33.0%", or "-" if the part is not known. */
const char *page_part(struct page *page, int64_t part, int64_t whole);
/* "(1, 2)" */
const char *page_tile(struct page *page, struct event_place place);
/* Its event, and its port if that is known: "PORT_RUNNING_0 (DMA input 0)". */
const char *page_slot(struct page *page, const struct event_slot *slot);
/* "calls", or "group 2" where a core has several. */
const char *page_group(struct page *page, const struct core_summary *core, size_t group);
/* "Core (0, 2) is bound by input", or how many cores have each verdict. The summary must have a core. */
const char *page_cores_verdict(struct page *page, const struct event_summary *summary);
/* For a summary without one. */
const char *why_no_verdict(const struct event_summary *summary);
/* A sentence on why the core has its verdict. */
const char *page_verdict_reason(struct page *page, const struct core_summary *core);

/* Leads to a time on a unit's track: that of a slot, or with LANE_OF_CALLS that of the calls. The link's `item` is
 * the unit's index. */
enum { LANE_OF_CALLS = EVENT_SLOTS };
struct page_link link_to_unit(const struct event_capture *capture, const struct event_unit *unit, unsigned lane,
                              int64_t begin, int64_t end);
/* These lead to the time on which a core is judged, and to the longest call of one of its groups. */
struct page_link link_to_window(const struct event_summary *summary, const struct core_summary *core);
struct page_link link_to_group(const struct event_summary *summary, const struct core_summary *core, size_t group);
/* The first slot with that role, or else LANE_OF_CALLS. */
unsigned lane_of_role(const struct event_unit *unit, enum slot_role role);

/* Members of an open object. */
void write_capture_head(struct json_writer *json, const struct event_capture *capture);
void write_place(struct json_writer *json, struct event_place place);
void write_slot_names(struct json_writer *json, const struct event_unit *unit, unsigned slot);

#endif
