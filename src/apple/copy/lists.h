/* Property lists that a copy gets in place of a bundle's own, made with libplist. That does not check its allocations,
 * but each list is a part of one that it has just had room to parse. */
#ifndef APPLE_COPY_LISTS_H
#define APPLE_COPY_LISTS_H

#include "apple/copy/copying.h"

#include <plist/plist.h>

/* These mask the device's ids. A lack of memory shows in the arena. */
plist_t list_text(struct copying *copying, const char *text);
plist_t list_data(struct copying *copying, const char *bytes, size_t size);

/* The path of a file of the bundle in the copy, where the bundle is always a folder. NULL when memory runs out. */
const char *path_in_copy(struct copying *copying, const struct bundle_file *file);
/* Adds the list in place of the file, and frees it. */
bool copy_as_list(struct copying *copying, const struct bundle_file *file, plist_t list);

#endif
