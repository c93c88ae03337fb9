#include "apple/file/raw_header.h"

#include "apple/file/cut.h"
#include "apple/file/maps.h"
#include "base/bytes.h"

enum { PAGE = 4096, V2_HEADER = 288 };

static size_t v1_map_end(size_t threads, size_t word)
{
    return 16 + word + threads * kdebug_thread_entry_size(word);
}

static size_t round_up_to_page(size_t offset)
{
    return (offset + PAGE - 1) / PAGE * PAGE;
}

/* The file does not say. Two 32-bit records never look like one of 64 bits, whose last field is zero. */
static size_t guess_v1_word(struct kdebug_source *source, size_t threads)
{
    size_t first = round_up_to_page(v1_map_end(threads, 8));
    size_t held = kdebug_source_fill(source, first + 64);
    if (held >= first + 64)
        return load64(source->at + first + 56) == 0 && load32(source->at + first + 52) < KDEBUG_MAX_CPUS ? 8 : 4;
    /* With no record to go by: where a 64-bit header has padding, a 32-bit file has its first thread id. */
    return held >= 24 && load32(source->at + 20) != 0 ? 4 : 8;
}

void kdebug_read_v1_header(struct kdebug_container *container)
{
    struct kdebug_source *source = container->source;
    if (!kdebug_need_bytes(container, 24, "the file header"))
        return;
    size_t threads = load32(source->at + 4);
    if (!kdebug_check_thread_count(container, threads))
        return;
    if (kdebug_clock_offer_wall_time(container->clock, load64(source->at + 8), load32(source->at + 16)))
        container->clock->wall_time_is_origin = true;
    container->word = guess_v1_word(source, threads);
    source->at += v1_map_end(0, container->word);
    if (!kdebug_read_thread_map(container, threads))
        return;
    size_t map_end = v1_map_end(threads, container->word);
    size_t padding = round_up_to_page(map_end) - map_end;
    if (padding == 0 && kdebug_source_fill(source, 4) >= 4 && load32(source->at) == KDEBUG_V1)
        padding = PAGE;
    if (!kdebug_need_bytes(container, padding, "the padding before the records"))
        return;
    if (padding >= KDEBUG_CPU_MAP_HEADER && load32(source->at) == KDEBUG_V1)
        kdebug_read_cpu_map(container, source->at, padding, KDEBUG_V1_CPU_ENTRY);
    source->at += padding;
}

/* The padding has no stated length, and a record may begin with zeros: step by the record's alignment. */
static void skip_v2_padding(struct kdebug_container *container)
{
    struct kdebug_source *source = container->source;
    size_t alignment = 8 * container->word;
    for (uint64_t map_end = kdebug_source_offset(source);;) {
        uint64_t offset = kdebug_source_offset(source);
        size_t step = alignment - offset % alignment;
        size_t held = kdebug_source_fill(source, step);
        if (held == 0 && (offset == map_end || offset % PAGE == 0))
            return;
        for (size_t i = 0; i < MIN(step, held); i++)
            if (source->at[i])
                return;
        if (!kdebug_need_bytes(container, step, "the padding before the records"))
            return;
        source->at += step;
        kdebug_source_skip_zeros(source, alignment);
    }
}

void kdebug_read_v2_header(struct kdebug_container *container)
{
    struct kdebug_source *source = container->source;
    if (!kdebug_need_bytes(container, V2_HEADER, "the file header"))
        return;
    uint64_t threads = load32(source->at + 4), frequency = load64(source->at + 24);
    /* Scripts that wrap records in a header leave all of it zero. */
    container->word = load32(source->at + 20) & 1 || frequency == 0 ? 8 : 4;
    kdebug_clock_offer_timebase(container->clock, 1000000000, frequency);
    source->at += V2_HEADER;
    if (kdebug_read_thread_map(container, threads))
        skip_v2_padding(container);
}
