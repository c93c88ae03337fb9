/* The os_log messages of a trace. Zeroed is empty. */
#ifndef APPLE_EVENTS_LOGS_H
#define APPLE_EVENTS_LOGS_H

#include "base/id_map.h"
#include "tickscope/kdebug.h"

enum { KDEBUG_LOG_TEXTS = 6 };

/* Messages name their texts by number, and the texts may come after them. */
struct kdebug_raw_log {
    uint64_t timestamp, tid;
    int64_t microseconds;
    int32_t minutes_west, pid;
    uint32_t level, texts[KDEBUG_LOG_TEXTS];
    uint32_t table; /* which of `tables` has them */
};

struct kdebug_logs {
    ARRAY(struct kdebug_raw_log) raw;
    ARRAY(struct id_map) tables; /* one for each file, as nested files number their texts anew */
    ARRAY(uint32_t) open_tables; /* by depth */
    struct arena texts;
    size_t next, missing_texts;
    tks_kdebug_log log;
};

struct kdebug_chunk;

/* Fits tks_kdebug.on_chunk. `required` is not NULL if damage is an error. */
void kdebug_logs_take_chunk(void *required, tks_kdebug *pass, const struct kdebug_chunk *chunk);
/* After all chunks: the next selected message, or NULL. */
const tks_kdebug_log *kdebug_logs_next(tks_kdebug *pass);
/* Reads the trace for its logs alone, unless that has been done. An error stays in the pass's source. */
void kdebug_logs_read(tks_kdebug *pass);
void kdebug_logs_free(struct kdebug_logs *logs);

const char *kdebug_log_level_name(uint32_t level);

#endif
