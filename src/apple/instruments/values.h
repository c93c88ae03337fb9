/* What the numbers in a bundle's rows stand for. */
#ifndef APPLE_INSTRUMENTS_VALUES_H
#define APPLE_INSTRUMENTS_VALUES_H

#include "apple/instruments/recording.h"
#include "apple/instruments/spaces.h"
#include "apple/instruments/uniquer.h"

typedef ARRAY(const char *) text_list;

struct bundle_string {
    const char *text;
    bool was_read; /* as the value of a field */
};

struct bundle_values {
    ARRAY(struct bundle_string) strings;
    text_list type_names; /* by the numbers that messages use */
    struct uniquer lists, messages;
    struct address_spaces spaces;
    bool has_warned; /* of a number that stands for nothing */

    /* What has been decoded, by its number: */
    struct id_map threads, processes, texts, stacks;
};

/* Reads the files of the recording's run. Any that it lacks gives a warning. */
void bundle_values_read(struct recording *recording);
/* Takes NULL. */
void bundle_values_free(struct bundle_values *values);

/* `pid` is the process of a stack that does not name its own. */
struct field bundle_value(struct recording *recording, enum type_form form, uint64_t stored, int32_t pid);

#endif
