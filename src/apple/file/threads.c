#include "apple/file/threads.h"

#include "base/bytes.h"
#include "base/put.h"
#include "base/text.h"

enum { MAP_NAME_BYTES = 20, ENTRY_COST = 192 /* of a thread or process, with its share of the map */ };

struct kdebug_thread *kdebug_other_thread(struct kdebug_threads *all, uint64_t tid)
{
    struct kdebug_thread *thread = kdebug_thread_find(all, tid);
    if (thread || !kdebug_remember(all->source, ENTRY_COST, "threads"))
        return thread;
    thread = calloc(1, sizeof *thread);
    if (!thread || !id_map_set(&all->threads, tid, thread)) {
        free(thread);
        return NULL;
    }
    thread->tid = tid;
    return thread;
}

bool kdebug_filter_takes(const struct kdebug_process_filter *filter, int32_t pid, const char *name)
{
    return !filter->name || filter->pid == pid || text_equal(filter->name, name);
}

void kdebug_threads_filter(struct kdebug_threads *all, struct kdebug_process_filter filter)
{
    all->filter = filter;
    all->selects_unknown = kdebug_filter_takes(&filter, KDEBUG_NO_PID, "");
}

bool kdebug_process_rename(const struct kdebug_threads *all, struct kdebug_process *process, const char *name)
{
    if (process->name && text_equal(process->name, name))
        return true;
    char label[KDEBUG_MAX_PROCESS_NAME + PUT_SLACK];
    size_t length = strnlen(name, KDEBUG_MAX_PROCESS_NAME);
    while (length > 0 && (name[length] & 0xc0) == 0x80)
        length--;
    char *end = put_i64(put_text(put_bytes(label, name, length), "("), process->pid);
    size_t label_size = (size_t)(put_bytes(end, ")", 2) - label);
    char *both = calloc(1, label_size + length + 1);
    if (!both)
        return false;
    memcpy(put_bytes(both, label, label_size), name, length);
    free(process->label);
    process->label = both;
    process->name = both + label_size;
    process->is_selected = kdebug_filter_takes(&all->filter, process->pid, process->name);
    process->label_length = (uint16_t)(label_size - 1);
    process->label_columns = (uint16_t)text_character_count(label);
    return true;
}

struct kdebug_process *kdebug_process(struct kdebug_threads *all, int32_t pid)
{
    struct kdebug_process *process = id_map_get(&all->processes, (uint32_t)pid);
    if (process)
        return process;
    if (!kdebug_remember(all->source, ENTRY_COST, "processes"))
        return NULL;
    process = calloc(1, sizeof *process);
    if (!process)
        return NULL;
    process->pid = pid;
    if (kdebug_process_rename(all, process, "") && id_map_set(&all->processes, (uint32_t)pid, process))
        return process;
    free(process->label);
    free(process);
    return NULL;
}

bool kdebug_thread_join(struct kdebug_threads *all, uint64_t tid, int32_t pid)
{
    if (pid == KDEBUG_NO_PID)
        return true;
    struct kdebug_thread *thread = kdebug_thread(all, tid);
    if (!thread)
        return false;
    if (kdebug_pid(thread->process) != pid)
        thread->process = kdebug_process(all, pid);
    return thread->process != NULL;
}

bool kdebug_thread_rename(const struct kdebug_threads *all, struct kdebug_thread *thread, const char *name)
{
    if (!kdebug_remember(all->source, strlen(name), "thread names"))
        return false;
    all->source->memory_budget += thread->name ? strlen(thread->name) : 0;
    free(thread->name);
    thread->name = strdup(name);
    return thread->name != NULL;
}

bool kdebug_threads_add_entry(struct kdebug_threads *all, const uint8_t *entry, size_t word, bool only_if_new)
{
    uint64_t tid = word == 8 ? load64(entry) : load32(entry);
    int32_t pid = (int32_t)load32(entry + word);
    const char *bytes = (const char *)entry + word + 4;
    char name[MAP_NAME_BYTES * PUT_ESCAPED_GROWTH + 1];
    *put_escaped(name, bytes, strnlen(bytes, MAP_NAME_BYTES), "") = '\0';
    bool is_unused = !tid && !pid && !name[0];
    if (is_unused || pid == KDEBUG_NO_PID)
        return true;
    if (only_if_new && kdebug_process_of(all, tid))
        return true;
    /* The kernel writes 1 for itself, because 0 marks an unused entry. */
    if (pid == 1 && text_equal(name, "kernel_task"))
        pid = 0;
    return kdebug_thread_join(all, tid, pid) && kdebug_process_rename(all, kdebug_process_of(all, tid), name);
}

static void free_thread(struct kdebug_thread *thread)
{
    if (thread)
        free(thread->name);
    free(thread);
}

void kdebug_thread_forget(struct kdebug_threads *all, struct kdebug_thread *thread)
{
    id_map_remove(&all->threads, thread->tid);
    all->recent = NULL;
    all->source->memory_budget += ENTRY_COST + (thread->name ? strlen(thread->name) : 0);
    free_thread(thread);
}

void kdebug_threads_free(struct kdebug_threads *all)
{
    for (size_t i = 0; i < all->threads.capacity; i++)
        free_thread(all->threads.entries[i].value);
    for (size_t i = 0; i < all->processes.capacity; i++) {
        struct kdebug_process *process = all->processes.entries[i].value;
        if (process)
            free(process->label);
        free(process);
    }
    id_map_free(&all->threads);
    id_map_free(&all->processes);
}
