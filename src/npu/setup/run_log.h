/* The log in which the XRT plugin says when each run ran, with which script, and how it ended. Each process has its
 * own. A line is a JSON object; readers skip keys and events that they do not know. */
#ifndef NPU_SETUP_RUN_LOG_H
#define NPU_SETUP_RUN_LOG_H

#include "base/arena.h"
#include "base/out.h"

#define AIE_LOG_PREFIX "aie_dtrace_runs_"
#define AIE_LOG_SUFFIX ".jsonl"

enum { AIE_ERT_COMPLETED = 4 };

/* Local time as XRT puts it in file names: "2026-12-25_02-41-40-613826". */
struct aie_time_text {
    char text[32];
};

struct aie_time_text aie_time_now(void);
/* Microseconds, good for comparing such times; -1 unless the text starts with one. */
int64_t aie_time_parse(const char *text);

enum aie_log_event { AIE_LOG_CREATE, AIE_LOG_START, AIE_LOG_WAIT, AIE_LOG_END, AIE_LOG_OTHER };

struct aie_log_entry {
    enum aie_log_event event;
    struct aie_time_text time;
    uint32_t slot, uid;
    uint32_t ert_state;          /* of a wait */
    const char *kernel, *script; /* may be NULL; the script is a name in the log's folder. A start has one if that
                                  * changes from one inference to the next */
};

void aie_log_write(struct out *out, const struct aie_log_entry *entry);
/* TKS_ERROR_INPUT if the line is damaged. Texts go in `arena`. */
tks_status aie_log_parse(const char *line, struct aie_log_entry *entry, struct arena *arena);

#endif
