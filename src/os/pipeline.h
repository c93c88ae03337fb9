/* Two stages that pass blocks of data: one makes them, and the other takes them in order. They take turns on the
 * calling thread until a thread is spare, which then does the making. */
#ifndef OS_PIPELINE_H
#define OS_PIPELINE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct pipeline {
    size_t block_size;
    /* Fills a block, whose old content is anything. Returns false with the last one. */
    bool (*make)(void *maker, void *block);
    void *maker;
    /* Always on the calling thread. Returns false to stop, and the maker may then be some blocks ahead. */
    bool (*take)(void *taker, const void *block);
    void *taker;
    atomic_uint *spare_threads; /* one is borrowed from here, and given back */
};

/* False only if memory ran out, and then nothing was made. */
bool pipeline_run(const struct pipeline *pipeline);

#endif
