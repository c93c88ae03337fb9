/* Messages from one thread to a second, which works on them in order while the first makes more. */
#ifndef OS_RELAY_H
#define OS_RELAY_H

#include <stddef.h>

struct relay;

/* Starts the thread that calls `take` for each message. NULL if there is no memory or no thread for it. */
struct relay *relay_start(void (*take)(void *user, void *message), void *user);
/* Gives the next message, to be filled before the next call, which may move it. Waits while the second thread is far
 * behind. NULL when memory runs out. */
void *relay_next(struct relay *relay, size_t size);
/* Waits until all messages are taken, and frees the relay, which may be NULL. */
void relay_finish(struct relay *relay);

#endif
