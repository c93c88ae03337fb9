/* The os_log messages of a trace. Zeroed is empty. */
#ifndef APPLE_EVENTS_LOGS_H
#define APPLE_EVENTS_LOGS_H

#include "apple/file/container.h"
#include "base/id_map.h"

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

/* Call it at the payload of every chunk, so that it knows which nested file a message is of. An error stays in the
 * container's source. */
void kdebug_logs_add_chunk(struct kdebug_logs *logs, struct kdebug_container *container, enum kdebug_need need);
/* After all chunks: the next message, which lasts until the next call, or NULL. */
const tks_kdebug_log *kdebug_logs_take(struct kdebug_logs *logs, struct kdebug_source *source);
void kdebug_logs_free(struct kdebug_logs *logs);

const char *kdebug_log_level_name(uint32_t level);

#endif
