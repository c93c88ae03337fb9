/* The part of a tool's answer that one call returns: from an offset on, and no longer than the limit. */
#ifndef QUERY_TOOLS_ANSWER_PART_H
#define QUERY_TOOLS_ANSWER_PART_H

#include "base/out.h"

/* Set the first two and zero the rest. */
struct answer_part {
    struct out *kept; /* it collects, and starts empty */
    size_t offset;
    size_t skipped;
};

/* Takes the next bytes of the whole answer for the part that `user` is. Refuses them once it is full. */
tks_write_fn answer_part_write;
bool answer_part_is_full(const struct answer_part *part);
/* Cuts a part that is full, and says where the next begins. Fails if the answer ended before the offset. */
bool answer_part_end(struct answer_part *part, tks_error *error);

#endif
