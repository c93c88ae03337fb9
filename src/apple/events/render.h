/* An event as text. */
#ifndef APPLE_EVENTS_RENDER_H
#define APPLE_EVENTS_RENDER_H

#include "apple/events/decoder.h"
#include "base/put.h"

/* No template has more than two strings. */
enum { KDEBUG_MAX_TEXT = 2 * PUT_ESCAPED_GROWTH * KDEBUG_MAX_STRING + 4096 };

/* Writes at most KDEBUG_MAX_TEXT bytes, as put.h does. */
char *put_event(char *at, const struct kdebug_decoder *decoder, const struct kdebug_event *event);

/* "" past the last. */
const char *kdebug_path(const struct kdebug_pair *call, size_t index);
/* The name of a value of kdebug_call_error(); NULL if it has none. */
const char *kdebug_error_name(enum kdebug_role role, int32_t error);

#endif
