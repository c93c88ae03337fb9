/* The table of what event-PC mode recorded, which `stats` and `explain` share. */
#ifndef NPU_REPORT_EVENTS_ADDRESSES_H
#define NPU_REPORT_EVENTS_ADDRESSES_H

#include "npu/analysis/events/addresses.h"
#include "npu/report/events/wording.h"

/* `top` rows of each core. Adds nothing if there are no rows. */
void page_addresses(struct page *page, const struct event_capture *capture, const address_rows *rows, size_t top);
void write_addresses(struct json_writer *json, const char *key, const address_rows *rows);
/* A line for each slot that held at an address. */
void write_addresses_csv(struct out *out, const address_rows *rows);

#endif
