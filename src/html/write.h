/* Writes the page: its template, with a manifest and each file as gzip in base64 where the trace goes.
 * wasm/page/ reads them. The two ship together, so this is no stored format. */
#ifndef HTML_WRITE_H
#define HTML_WRITE_H

#include "family/export_job.h"
#include "html/cargo.h"
#include "html/template.h"

/* Returns the bytes written. A failure stays in the job. */
uint64_t write_page(struct export_job *job, const struct page_template *page, const struct cargo *cargo);

#endif
