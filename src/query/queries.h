/* The queries that every trace has. The session is locked while one is answered. */
#ifndef QUERY_QUERIES_H
#define QUERY_QUERIES_H

#include "family/reply.h"
#include "model/search.h"
#include "query/session.h"

/* Each is in the file of its name. */
query_fn query_status, query_frame, query_flame, query_tile_map, query_markers, query_palette, query_context,
    query_find, query_survey;
/* status.c */
query_fn query_tracks;
/* slices.c */
query_fn query_hit, query_slice;
/* tables/page.c and tables/row.c */
query_fn query_table, query_table_row;
/* analysis.c */
query_fn query_report, query_analyse, query_baseline;

/* From slices.c. Its title is always set. Free its facts and its arena. */
struct model_details describe_slice(const struct model *model, const struct model_track *track, size_t level,
                                    const struct model_item *item);
/* From slices.c: the member "slice" of a reply. */
bool write_slice(struct request *request, struct model_slice slice);

#endif
