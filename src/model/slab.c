#define _DEFAULT_SOURCE /* madvise */
#include "model/slab.h"

#include <sys/mman.h>

enum { FIRST_CHUNK = 64 << 10, HUGE_PAGE = 2 << 20, LARGEST_CHUNK = 64 << 20 };

static size_t round_up(size_t size, size_t step)
{
    return (size + step - 1) / step * step;
}

static bool add_chunk(struct slab *slab, size_t needed)
{
    size_t size = MAX(MIN(MAX(slab->total, FIRST_CHUNK), LARGEST_CHUNK), needed + SLAB_ALIGNMENT);
    size_t alignment = size >= 2 * HUGE_PAGE ? HUGE_PAGE : SLAB_ALIGNMENT;
    size = round_up(size, alignment);
    void *chunk = aligned_alloc(alignment, size);
    if (!chunk || !ARRAY_PUSH(&slab->chunks, chunk)) {
        free(chunk);
        return false;
    }
#ifdef MADV_HUGEPAGE
    if (alignment == HUGE_PAGE)
        madvise(chunk, size, MADV_HUGEPAGE);
#endif
    slab->next = chunk;
    slab->room = size - SLAB_ALIGNMENT;
    slab->total += size;
    return true;
}

void *slab_alloc(struct slab *slab, size_t size)
{
    size = round_up(MAX(size, 1), SLAB_ALIGNMENT);
    if (size > slab->room && !add_chunk(slab, size))
        return NULL;
    slab->room -= size;
    slab->next += size;
    return slab->next - size;
}

void slab_free(struct slab *slab)
{
    for (size_t i = 0; i < slab->chunks.count; i++)
        free(slab->chunks.items[i]);
    free(slab->chunks.items);
    *slab = (struct slab){0};
}
