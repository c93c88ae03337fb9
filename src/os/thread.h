#ifndef OS_THREAD_H
#define OS_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* What Linux gives a thread, and what the limits on nesting count on. macOS gives 512 kB unless it is asked for more.
 */
enum { THREAD_STACK_BYTES = 8 << 20 };

/* Starts a thread with such a stack, which the caller must join. False if there is none to be had. */
bool thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument);

#endif
