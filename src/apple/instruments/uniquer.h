/* A "uniquer": numbered lists of 64-bit words, which a bundle's threads, stacks and messages are made of. */
#ifndef APPLE_INSTRUMENTS_UNIQUER_H
#define APPLE_INSTRUMENTS_UNIQUER_H

#include "apple/instruments/content.h"
#include "base/bytes.h"

/* Zeroed is empty. */
struct uniquer {
    content_bytes index, data;
    size_t count;
    uint32_t block_bytes;
};

/* False if the bundle lacks one of its two files in `folder`. Damage leaves the lists before it. */
bool uniquer_read(struct uniquer *uniquer, struct kdebug_source *source, const struct bundle *bundle,
                  const char *folder);
void uniquer_free(struct uniquer *uniquer);

struct words {
    const uint8_t *bytes; /* NULL if there is no such list */
    size_t count;
};

struct words uniquer_list(const struct uniquer *uniquer, uint64_t number);

/* All ones, which stands for no value, past the end. */
static inline uint64_t word_at(struct words words, size_t index)
{
    return index < words.count ? load64(words.bytes + 8 * index) : UINT64_MAX;
}

#endif
