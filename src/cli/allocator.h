/* The program's one setting of the allocator. bench/decode_speed.c makes it too. */
#ifndef CLI_ALLOCATOR_H
#define CLI_ALLOCATOR_H

#include <stdlib.h>

/* glibc gives freed memory back to the system beyond twice the largest block freed so far, at first 128 kB. Every
 * file of a dispatch would then fault its buffers in anew, which takes a fifth of the time of a small one. Freeing one
 * large block raises that limit and, unlike mallopt(), lets it go on rising. This holds for the whole process, so it is
 * for the program to do and not for the library. */
static inline void keep_buffers_between_files(void)
{
    enum { KEPT_BUFFER_BYTES = 4 << 20 };
    void *volatile block = malloc(KEPT_BUFFER_BYTES / 2);
    free(block);
}

#endif
