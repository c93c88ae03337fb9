/* What is known so far of the trace's threads and processes. Zeroed but for `source` is empty. */
#ifndef APPLE_FILE_THREADS_H
#define APPLE_FILE_THREADS_H

#include "apple/file/source.h"
#include "base/id_map.h"

enum { KDEBUG_NO_PID = -1, KDEBUG_MAX_PROCESS_NAME = 128 };

struct kdebug_process {
    int32_t pid;
    uint16_t label_length, label_columns;
    bool is_selected;
    char *label; /* "name(pid)" */
    char *name;  /* "" if unknown */
};

struct kdebug_thread {
    uint64_t tid;
    struct kdebug_process *process; /* NULL if unknown */
    char *name;                     /* may be NULL */
    bool is_idle;
    bool is_main; /* only Instruments says so */
    /* The decoder's: */
    struct kdebug_pair *open;                /* the newest first */
    struct kdebug_process *spawned, *execed; /* whose names this thread will tell next */
    uint64_t mapped;                         /* the address of the image whose path it will tell next */
    size_t busy_place;                       /* 1 + its place in the decoder's `busy`, or 0 */
    bool has_ended;
};

struct kdebug_process_filter {
    const char *name; /* NULL selects all */
    int64_t pid;      /* `name` as a number, else INT64_MIN */
};

bool kdebug_filter_takes(const struct kdebug_process_filter *filter, int32_t pid, const char *name);

struct kdebug_threads {
    struct kdebug_source *source; /* pays for them */
    struct id_map threads, processes;
    struct kdebug_process_filter filter; /* see kdebug_threads_filter() */
    bool selects_unknown;
    struct kdebug_thread *recent; /* a thread's records come in runs */
};

static inline struct kdebug_thread *kdebug_thread_find(const struct kdebug_threads *all, uint64_t tid)
{
    return id_map_get(&all->threads, tid);
}

static inline struct kdebug_process *kdebug_process_of(const struct kdebug_threads *all, uint64_t tid)
{
    const struct kdebug_thread *thread = kdebug_thread_find(all, tid);
    return thread ? thread->process : NULL;
}

static inline int32_t kdebug_pid(const struct kdebug_process *process)
{
    return process ? process->pid : KDEBUG_NO_PID;
}

/* Call it before the first process is added. */
void kdebug_threads_filter(struct kdebug_threads *all, struct kdebug_process_filter filter);

/* `process` is NULL if it is not known. */
static inline bool kdebug_selects_process(const struct kdebug_threads *all, const struct kdebug_process *process)
{
    return process ? process->is_selected : all->selects_unknown;
}

/* These find or add. They, and the three that change them, give NULL or false when memory or its budget runs out. */
struct kdebug_thread *kdebug_other_thread(struct kdebug_threads *all, uint64_t tid);
struct kdebug_process *kdebug_process(struct kdebug_threads *all, int32_t pid);
static inline struct kdebug_thread *kdebug_thread(struct kdebug_threads *all, uint64_t tid)
{
    if (!all->recent || all->recent->tid != tid)
        all->recent = kdebug_other_thread(all, tid);
    return all->recent;
}

/* KDEBUG_NO_PID changes nothing. */
bool kdebug_thread_join(struct kdebug_threads *all, uint64_t tid, int32_t pid);
bool kdebug_thread_rename(const struct kdebug_threads *all, struct kdebug_thread *thread, const char *name);
bool kdebug_process_rename(const struct kdebug_threads *all, struct kdebug_process *process, const char *name);

/* Takes an entry of a thread map, whose thread id has `word` bytes. */
bool kdebug_threads_add_entry(struct kdebug_threads *all, const uint8_t *entry, size_t word, bool only_if_new);

void kdebug_thread_forget(struct kdebug_threads *all, struct kdebug_thread *thread);
void kdebug_threads_free(struct kdebug_threads *all);

#endif
