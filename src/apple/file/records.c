#include "apple/file/records.h"

#include "apple/file/gaps.h"
#include "apple/file/messages.h"

/* Garbage among compressed records shows only some records on. Those up to this far back are looked at again. */
enum { SUSPECTS = 64 };

/* How many whole records are next in the source, up to a batch. */
static size_t find_records(struct kdebug_container *container)
{
    size_t size = 8 * container->word;
    for (;;) {
        if (kdebug_skip_message(container))
            continue;
        size_t whole = kdebug_record_bytes(container, size) / size;
        if (whole == 0)
            return 0;
        size_t count = kdebug_count_ordinary(container, container->source->at, MIN(whole, KDEBUG_BATCH));
        if (count > 0)
            return count;
        if (!kdebug_skip_gap(container))
            return 1;
    }
}

static size_t read_plain(struct kdebug_container *container)
{
    size_t size = 8 * container->word;
    size_t count = find_records(container);
    const uint8_t *at = container->source->at;
    if (size == sizeof *container->batch && (uintptr_t)at % _Alignof(tks_kdebug_record) == 0)
        container->records = (const void *)at;
    else if (size == sizeof *container->batch)
        memcpy(container->batch, at, count * size);
    else
        for (size_t i = 0; i < count; i++)
            container->batch[i] = kdebug_record_at(at + i * size, container->word);
    container->source->at += count * size;
    return count;
}

/* How many of the batch's `count` records came before the garbage that was noticed after them. */
static size_t count_before_garbage(const tks_kdebug_record *records, size_t count)
{
    for (size_t i = count - MIN(count, SUSPECTS); i < count; i++) {
        bool jumps = i > 0 && !kdebug_is_near(records[i - 1].timestamp, records[i].timestamp);
        if (jumps || !kdebug_has_class(&records[i]))
            return i;
    }
    return count;
}

/* Fills the batch from the `held` bytes at hand, and stops at damage. */
static size_t expand_records(struct kdebug_container *container, size_t held)
{
    struct kdebug_source *source = container->source;
    const uint8_t *end = source->at + held;
    size_t count = 0;
    for (; count < KDEBUG_BATCH; count++) {
        const uint8_t *next = kdebug_expand(&container->history, source->at, end, &container->batch[count]);
        if (!next)
            break;
        source->at = next;
    }
    return container->history.damage == KDEBUG_GARBAGE ? count_before_garbage(container->batch, count) : count;
}

/* Each record is told as changes to earlier ones, so none after the damage can be read. */
static void leave_damaged_chunk(struct kdebug_container *container)
{
    struct kdebug_source *source = container->source;
    uint64_t start = kdebug_source_offset(source);
    kdebug_source_skip_to(source, container->records_end);
    kdebug_note_gap(container, start, kdebug_source_offset(source),
                    container->history.damage == KDEBUG_BLANK
                        ? "are the rest of a compressed chunk, and start with zeros"
                        : "are the rest of a damaged compressed chunk, whose last few records may be wrong too");
}

/* A record does not tell its length, so this asks for one more byte until there is a whole one. */
static size_t read_compressed(struct kdebug_container *container)
{
    for (size_t wanted = 1; container->history.damage == KDEBUG_UNDAMAGED;) {
        size_t held = kdebug_record_bytes(container, wanted);
        if (held < wanted)
            return 0;
        size_t count = expand_records(container, held);
        if (count > 0)
            return count;
        wanted = held + 1;
    }
    leave_damaged_chunk(container);
    return 0;
}

bool kdebug_read_batch(struct kdebug_container *container)
{
    container->records = container->batch;
    container->count = container->state == IN_RECORDS ? read_plain(container) : read_compressed(container);
    if (container->count == 0)
        return false;
    container->last_time = container->records[container->count - 1].timestamp;
    return true;
}
