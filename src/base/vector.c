#include "base/vector.h"

#include <pthread.h>

#ifdef HAS_VECTORS

/* For each choice of lanes, where the packed ones come from: AVX2 names lanes, and the others bytes. */
uint8_t vector_packings[1 << VECTOR_LANES][VECTOR_PACKING_BYTES];

static void make_packings(void)
{
    const unsigned parts = VECTOR_PACKING_BYTES / VECTOR_LANES;
    for (unsigned chosen = 0; chosen < 1 << VECTOR_LANES; chosen++)
        for (unsigned part = 0, count = 0; part < VECTOR_PACKING_BYTES; part++)
            if (chosen >> part / parts & 1)
                vector_packings[chosen][count++] = (uint8_t)part;
}

void vector_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_packings);
}

#endif
