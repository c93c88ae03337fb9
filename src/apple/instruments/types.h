/* Instruments' "engineering types": what a column's values mean, and how a bundle stores them. */
#ifndef APPLE_INSTRUMENTS_TYPES_H
#define APPLE_INSTRUMENTS_TYPES_H

#include <stdbool.h>
#include <stddef.h>

enum type_form {
    TYPE_UNKNOWN, /* shown as the stored number, which may be the index of something else */
    TYPE_NUMBER,
    TYPE_TIME, /* nanoseconds after the run's start */
    TYPE_WORD, /* any 64 bits, shown in hex. All ones is a value too */
    TYPE_ADDRESS,
    TYPE_FIXED_POINT,
    TYPE_STRING,
    TYPE_THREAD_NAME,
    TYPE_MESSAGE, /* pieces of other types */
    TYPE_UUID,
    TYPE_SYMBOL,   /* an address in a process */
    TYPE_LOCATION, /* an offset in an image */
    TYPE_THREAD,
    TYPE_PROCESS,
    TYPE_BACKTRACE,
    TYPE_TAGGED_BACKTRACE,
    TYPE_CALLSTACK, /* as the kernel sampled it */
    TYPE_PRIVATE,   /* it names the device, and is never shown */
};

struct engineering_type {
    enum type_form form;
    const char *unit; /* of a quantity that is worth drawing over time; otherwise NULL */
    bool is_wide;     /* 64 bits in a store, and not 32 */
    bool is_guessed;  /* from its name, as no real bundle has shown it */
};

/* `name` is as a bundle has it, "XRSizeInBytesTypeID", or as the XML does, "size-in-bytes". */
struct engineering_type engineering_type_named(const char *name);

#endif
