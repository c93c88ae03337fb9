#include "apple/instruments/uniquer.h"

enum { MAGIC = 0x01234567, BLOCK_BYTES = 28, FIRST_ENTRY = 40, ENTRY_BYTES = 8 };

static bool has_header(struct kdebug_source *source, const struct bundle_file *file, const content_bytes *bytes)
{
    if (bytes->count >= FIRST_ENTRY && load32(bytes->items) == MAGIC)
        return true;
    if (kdebug_ok(source))
        kdebug_warn(source, "DAMAGED", "%s has no header", content_name(file));
    return false;
}

bool uniquer_read(struct uniquer *uniquer, struct kdebug_source *source, const struct bundle *bundle,
                  const char *folder)
{
    const struct bundle_file *index = bundle_file_at(bundle, folder, "integeruniquer.index");
    const struct bundle_file *data = bundle_file_at(bundle, folder, "integeruniquer.data");
    if (!index || !data)
        return false;
    content_read_all(source, index, &uniquer->index);
    /* One that was never used has an empty index. */
    if (uniquer->index.count == 0 || !has_header(source, index, &uniquer->index))
        return true;
    content_read_all(source, data, &uniquer->data);
    if (!has_header(source, data, &uniquer->data))
        return true;
    uniquer->block_bytes = load32(uniquer->index.items + BLOCK_BYTES);
    uniquer->count = (uniquer->index.count - FIRST_ENTRY) / ENTRY_BYTES;
    return true;
}

void uniquer_free(struct uniquer *uniquer)
{
    free(uniquer->index.items);
    free(uniquer->data.items);
}

struct words uniquer_list(const struct uniquer *uniquer, uint64_t number)
{
    const struct words none = {0};
    if (number >= uniquer->count)
        return none;
    const uint8_t *entry = uniquer->index.items + FIRST_ENTRY + number * ENTRY_BYTES;
    uint64_t offset = (uint64_t)load32(entry + 4) * uniquer->block_bytes + load32(entry);
    /* The data's header lies at 0. */
    if (offset == 0 || offset > uniquer->data.count - 4)
        return none;
    size_t count = load32(uniquer->data.items + offset);
    if (count > (uniquer->data.count - 4 - offset) / 8)
        return none;
    return (struct words){uniquer->data.items + offset + 4, count};
}
