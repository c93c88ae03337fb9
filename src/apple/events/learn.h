/* What an event teaches the decoder: paths, stacks, strings, threads, processes and images. */
#ifndef APPLE_EVENTS_LEARN_H
#define APPLE_EVENTS_LEARN_H

#include "apple/events/decoder.h"

/* For a pair that has just ended, with its text in `decoder->string`. An error stays in the source. */
void kdebug_learn(struct kdebug_decoder *decoder, struct kdebug_thread *thread, struct kdebug_pair *pair);

#endif
