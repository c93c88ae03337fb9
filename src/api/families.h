/* The families of this build. */
#ifndef API_FAMILIES_H
#define API_FAMILIES_H

#include "family/family.h"

/* In the order in which they are asked to recognise a path; NULL past the last. */
const struct trace_family *family_at(size_t index);
size_t family_count(void);

#endif
