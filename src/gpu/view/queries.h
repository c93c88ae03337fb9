/* The answers that only thread traces give the viewer. family/viewer.h has the contracts. */
#ifndef GPU_VIEW_QUERIES_H
#define GPU_VIEW_QUERIES_H

#include "family/viewer.h"

/* listing.c */
query_fn query_code, query_totals, query_lane_counts;
/* registers/ and instruction_help.c. The first three say nothing until the view has loaded. */
query_fn query_live_counts, query_live_set, query_register_uses, query_instruction;
/* occurrences.c */
query_fn query_occurrences, query_occurrence_row, query_next_occurrence;
/* source.c */
query_fn query_source;
/* waits.c: says what an instruction waited for, if it is a wait. */
bool gpu_add_waits(struct request *request, const struct model_track *track, size_t level, size_t index);
/* hot_instructions.c */
void gpu_add_hot_instructions(struct out *out, const struct model *model, int64_t from, int64_t to);
/* analyses/iteration.c */
query_fn query_iteration;
/* analyses/side_by_side.c */
query_fn query_aligned_outline, query_aligned_lines, query_aligned_line_of;
/* analyses/report.c */
extern const struct family_analyses gpu_analyses;
/* analyses/survey.c */
extern const struct family_survey gpu_kernel_survey;

#endif
