#include "apple/file/messages.h"

enum { MAX_MESSAGE = 16 << 20, MAGIC = 8, PLIST_TRAILER = 32, STACKSHOT_ITEM_HEADER = 16 };
static const uint32_t STACKSHOT_END = 0xf19158ed;

/* A binary property list ends with the table of its objects' offsets, and then a trailer that describes that table. */
static bool is_trailer_at(const uint8_t *list, size_t offset)
{
    const uint8_t *trailer = list + offset;
    unsigned offset_size = trailer[6], reference_size = trailer[7];
    if (offset_size - 1 >= 8 || reference_size - 1 >= 8)
        return false;
    uint64_t objects = __builtin_bswap64(load64(trailer + 8));
    uint64_t root = __builtin_bswap64(load64(trailer + 16));
    uint64_t table = __builtin_bswap64(load64(trailer + 24));
    return root < objects && objects < offset && table < offset && table + objects * offset_size == offset;
}

/* These two return the message's size, or 0 if it has no end. */
static size_t measure_plist(struct kdebug_source *source)
{
    for (size_t size = MAGIC + PLIST_TRAILER; size <= MAX_MESSAGE && kdebug_source_fill(source, size) >= size; size++)
        if (is_trailer_at(source->at, size - PLIST_TRAILER))
            return size;
    return 0;
}

/* Each item has a type, the size of its data, and flags. */
static size_t measure_stackshot(struct kdebug_source *source)
{
    for (size_t size = STACKSHOT_ITEM_HEADER; size <= MAX_MESSAGE && kdebug_source_fill(source, size) >= size;) {
        const uint8_t *item = source->at + size - STACKSHOT_ITEM_HEADER;
        if (load32(item) == STACKSHOT_END)
            return size;
        if (load32(item) == 0)
            return 0;
        size += MIN(load32(item + 4), MAX_MESSAGE) + STACKSHOT_ITEM_HEADER;
    }
    return 0;
}

bool kdebug_skip_message(struct kdebug_container *container)
{
    struct kdebug_source *source = container->source;
    uint64_t offset = kdebug_source_offset(source);
    if (container->version != 2 || offset < container->no_message_before)
        return false;
    if (kdebug_source_fill(source, MAGIC) < MAGIC || !kdebug_starts_message(load64(source->at)))
        return false;
    size_t size = load64(source->at) == KDEBUG_PLIST_START ? measure_plist(source) : measure_stackshot(source);
    /* Many starts without an end would each search the same bytes. */
    if (size == 0)
        container->no_message_before = source->end_offset;
    source->at += size;
    return size > 0;
}
