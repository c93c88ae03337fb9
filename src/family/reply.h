/* Parts of replies that the viewer's own queries and those of a family both write. */
#ifndef FAMILY_REPLY_H
#define FAMILY_REPLY_H

#include "family/page.h"
#include "model/model.h"
#include "text/json_write.h"

/* The members that place an item, in shown time. */
void write_slice_place(struct json_writer *json, const struct model_track *track, size_t level, size_t index,
                       const struct model_item *item);

/* Adds the member "link" to a block's object, unless the link leads to nothing that the model has. */
typedef void write_link_fn(struct json_writer *json, const void *user, const struct page_link *link);

/* The page's blocks, as elements of an open array. Without `write_link`, links are left out. */
void write_page_blocks(struct json_writer *json, const struct page *page, write_link_fn *write_link, const void *user);

#endif
