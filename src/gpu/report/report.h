/* The forms in which an explanation and a diff are given. `top` limits each ranked list; 0 is the default. */
#ifndef GPU_REPORT_REPORT_H
#define GPU_REPORT_REPORT_H

#include "gpu/analysis/diff/dispatches.h"
#include "gpu/report/page.h"
#include "text/json_write.h"
#include "tickscope/gpu_explain.h"

enum { GPU_DEFAULT_FINDINGS = 5, GPU_DEFAULT_ROWS = 10, GPU_TABLE_COUNT = 10 };

/* In the order of the TKS_GPU_SHOW_* bits. */
extern const char *const gpu_table_names[GPU_TABLE_COUNT];
extern const char *const gpu_severities[];
/* By enum gpu_verdict. The label is the tone of a block. */
extern const struct gpu_name gpu_verdicts[];
extern const char *const amdgpu_limit_names[AMDGPU_LIMIT_COUNT];

/* The dispatch's name and size, and why it is empty if it is. All others need one that is not. */
void page_heading(struct page *page, const struct gpu_explanation *explanation);
/* The same, with the verdict as its first sentence. */
void page_heading_and_verdict(struct page *page, const struct gpu_explanation *explanation);
/* What bounds the main loop, or the kernel if it has none. */
void page_verdict(struct page *page, const struct gpu_explanation *explanation, enum page_kind kind);
/* Its chip and how much was traced, and what its figures lack. */
void page_size(struct page *page, const struct gpu_explanation *explanation);
void page_budget(struct page *page, const struct gpu_explanation *explanation);
void page_findings(struct page *page, const struct gpu_explanation *explanation, size_t top);
/* `show` has TKS_GPU_SHOW_* bits. */
void page_tables(struct page *page, const struct gpu_explanation *explanation, unsigned show, size_t top);
/* All that `explain` says of a dispatch: the heading, the budget, so many findings, and the tables. */
void page_explanation(struct page *page, const struct gpu_explanation *explanation, unsigned show, size_t findings,
                      size_t top);
/* One loop's iterations folded into one, and its outliers. It lists at most `most_rows` instructions. */
void page_iteration(struct page *page, const struct gpu_explanation *explanation, uint32_t index, size_t most_rows);
/* The sentence about figures that are off for lack of instructions, to be followed by the remedy; NULL if none are. */
const char *gpu_caveat(const struct gpu_explanation *explanation);
void page_occupancy(struct page *page, const struct gpu_explanation *explanation);
/* To the instruction that has the most cycles of this cause. */
struct page_link gpu_link_to_cause(const struct gpu_explanation *explanation, enum gpu_cause cause);

/* The viewer's first screen. */
void page_overview(struct page *page, const struct gpu_explanation *explanation);
/* Its cards. The budget has a row for at most `most` causes, and one for the rest. */
void page_budget_chart(struct page *page, const struct gpu_explanation *explanation, size_t most);
void page_pipe_chart(struct page *page, const struct gpu_explanation *explanation);
void page_brief_findings(struct page *page, const struct gpu_explanation *explanation, size_t top);

void page_diff(struct page *page, const struct gpu_diff *diff, size_t top);
/* Its title, its change in time, and the cause that changed most. */
void page_brief_diff(struct page *page, const struct gpu_diff *diff);
/* "main loop at 0x1f00" or "prologue". The phase counts only where the loop is GPU_NONE. */
const char *page_code_part(struct page *page, const struct gpu_explanation *explanation, uint32_t index,
                           enum gpu_phase phase);

/* One kernel through all versions. */
void page_history(struct page *page, const struct gpu_history *history);
/* Its title, and each version's change in one sentence. */
void page_brief_history(struct page *page, const struct gpu_history *history);

/* Each writes members of an open object. */
void write_head_json(struct json_writer *json, const struct gpu_explanation *explanation);
void write_loop_json(struct json_writer *json, const struct gpu_explanation *explanation, uint32_t index);
void write_bound_json(struct json_writer *json, const struct gpu_explanation *explanation,
                      const struct gpu_bound *bound);
void write_occupancy_json(struct json_writer *json, const struct gpu_explanation *explanation);
void write_loops_json(struct json_writer *json, const struct gpu_explanation *explanation);
void write_explanation_json(struct json_writer *json, const struct gpu_explanation *explanation);
void write_diff_json(struct json_writer *json, const struct gpu_diff *diff);
void write_history_json(struct json_writer *json, const struct gpu_history *history);
void write_time_json(struct json_writer *json, const struct gpu_diff *diff);
/* An object that names a row; null for GPU_NONE. */
void write_row_json(struct json_writer *json, const char *key, const struct gpu_explanation *explanation, uint32_t row);

#endif
