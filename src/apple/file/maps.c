#include "apple/file/maps.h"

#include "apple/file/cut.h"
#include "base/bytes.h"
#include "base/text.h"

#include <inttypes.h>

enum { MAX_THREADS = 1 << 20 };

bool kdebug_check_thread_count(struct kdebug_container *container, uint64_t count)
{
    if (count <= MAX_THREADS)
        return true;
    return kdebug_fail(container->source, TKS_ERROR_INPUT,
                       "the thread map is damaged: it claims %" PRIu64 " threads, and the limit is %d", count,
                       MAX_THREADS);
}

bool kdebug_read_thread_map(struct kdebug_container *container, uint64_t count)
{
    struct kdebug_source *source = container->source;
    size_t size = kdebug_thread_entry_size(container->word);
    if (!kdebug_check_thread_count(container, count))
        return false;
    for (; count > 0; count--, source->at += size) {
        if (!kdebug_need_bytes(container, size, "the thread map"))
            return false;
        if (!kdebug_threads_add_entry(container->threads, source->at, container->word, container->keeps_known_threads))
            return kdebug_fail_memory(source);
    }
    return true;
}

void kdebug_read_cpu_map(struct kdebug_container *container, const uint8_t *map, size_t size, size_t entry_size)
{
    size_t count = size >= KDEBUG_CPU_MAP_HEADER ? load32(map + 4) : 0;
    if (count == 0 || count > KDEBUG_MAX_CPUS || container->cpus.count > 0)
        return;
    size_t room = (size - KDEBUG_CPU_MAP_HEADER) / count;
    entry_size = entry_size ? entry_size : room;
    for (size_t i = 0; i < count && entry_size >= KDEBUG_V1_CPU_ENTRY && entry_size <= room; i++) {
        const uint8_t *entry = map + KDEBUG_CPU_MAP_HEADER + i * entry_size;
        struct kdebug_cpu cpu = {.number = load32(entry), .is_coprocessor = load32(entry + 4) & 1};
        memcpy(cpu.name, entry + 8, MIN(entry_size - 8, sizeof cpu.name - 1));
        text_clean(cpu.name, strlen(cpu.name));
        if (!ARRAY_PUSH(&container->cpus, cpu))
            kdebug_fail_memory(container->source);
    }
}
