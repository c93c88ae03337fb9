/* The ids and names of a bundle's devices. They can also stand inside texts that a copy needs, such as the paths of a
 * simulator's programs, or the names of crash reports. Zeroed is empty. */
#ifndef APPLE_COPY_DEVICE_IDS_H
#define APPLE_COPY_DEVICE_IDS_H

#include <stddef.h>

enum { MAX_DEVICE_IDS = 16, MAX_DEVICE_ID_BYTES = 64 };

struct device_ids {
    char texts[MAX_DEVICE_IDS][MAX_DEVICE_ID_BYTES + 1];
    size_t count;
};

/* Ignores what is too short or too long to be one. */
void device_ids_add(struct device_ids *ids, const char *text, size_t length);
/* Overwrites each that occurs, in any letter case, with as many X. */
void device_ids_mask(const struct device_ids *ids, char *bytes, size_t size);

#endif
