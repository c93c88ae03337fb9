/* The thread map and the CPU map, which files of all versions have. */
#ifndef APPLE_FILE_MAPS_H
#define APPLE_FILE_MAPS_H

#include "apple/file/container.h"

enum { KDEBUG_CPU_MAP_HEADER = 8, KDEBUG_V1_CPU_ENTRY = 16 };

static inline size_t kdebug_thread_entry_size(size_t word)
{
    return word + 24;
}

/* Fails for more threads than the limit. */
bool kdebug_check_thread_count(struct kdebug_container *container, uint64_t count);
/* Reads `count` entries from the source. False if the trace ends first, or with an error. */
bool kdebug_read_thread_map(struct kdebug_container *container, uint64_t count);
/* With an `entry_size` of 0 the entries fill the map. Only a trace's first map counts. */
void kdebug_read_cpu_map(struct kdebug_container *container, const uint8_t *map, size_t size, size_t entry_size);

#endif
