/* The export formats of this build: those of src/formats/, and those that a family has for itself. */
#ifndef API_FORMATS_H
#define API_FORMATS_H

#include "family/export_format.h"

/* Walks them in the order of their numbers: NULL gives the first, and the last gives NULL. */
const struct export_format *format_after(const struct export_format *previous);

/* NULL if there is none. */
const struct export_format *format_numbered(tks_export_format number);

/* The family whose own format this is; NULL for one of src/formats/. */
const struct trace_family *format_owner(const struct export_format *format);

/* Whether the family's traces can be written in it. */
bool format_fits(const struct export_format *format, const struct trace_family *family);

/* Writes "perfetto, sqlite or folded": the formats that fit the family, or all if that is NULL. */
void out_format_names(struct out *out, const struct trace_family *family);

#endif
