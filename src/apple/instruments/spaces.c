#include "apple/instruments/spaces.h"

enum { FRAME_COST = 48 };

struct space {
    ARRAY(struct mapped_segment) segments;
    /* Each named address is a range of its own among the lines, and has its function's name too. */
    struct symbol_table symbols;
    bool is_sorted;
    struct id_map frames[2]; /* by address, for each kind of address */
};

static struct space *space_of(struct address_spaces *spaces, int32_t pid, size_t added_bytes)
{
    struct kdebug_source *source = spaces->namer->source;
    struct space *space = id_map_get(&spaces->by_pid, (uint32_t)pid);
    if (!kdebug_remember(source, added_bytes + (space ? 0 : 2 * sizeof *space), "images and symbols"))
        return NULL;
    if (!space)
        space = id_map_obtain(&spaces->by_pid, (uint32_t)pid, &spaces->arena, sizeof *space);
    if (!space)
        kdebug_fail_memory(source);
    return space;
}

bool spaces_add_segment(struct address_spaces *spaces, int32_t pid, const struct mapped_segment *segment)
{
    struct space *space = space_of(spaces, pid, 2 * sizeof *segment);
    spaces->segment_count += pid != KERNEL_PID;
    return space && (ARRAY_PUSH(&space->segments, *segment) || kdebug_fail_memory(spaces->namer->source));
}

bool spaces_add_function(struct address_spaces *spaces, int32_t pid, struct symbol_range function)
{
    struct space *space = space_of(spaces, pid, 2 * sizeof function);
    return space && (ARRAY_PUSH(&space->symbols.functions, function) || kdebug_fail_memory(spaces->namer->source));
}

bool spaces_add_address(struct address_spaces *spaces, int32_t pid, uint64_t address, uint32_t line)
{
    struct space *space = space_of(spaces, pid, 2 * sizeof(struct symbol_range));
    if (!space)
        return false;
    struct symbol_range range = *ARRAY_LAST(&space->symbols.functions);
    range.start = address;
    range.end = address + 1;
    range.line = line;
    range.order = (uint32_t)space->symbols.lines.count;
    return ARRAY_PUSH(&space->symbols.lines, range) || kdebug_fail_memory(spaces->namer->source);
}

static int by_start(const void *left, const void *right)
{
    const struct mapped_segment *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->size, b->size);
}

static void sort_once(struct space *space)
{
    if (space->is_sorted)
        return;
    ARRAY_SORT(&space->segments, by_start);
    symbol_table_sort(&space->symbols);
    space->is_sorted = true;
}

static const struct mapped_segment *segment_at(struct address_spaces *spaces, const struct space *space,
                                               uint64_t address)
{
    size_t count;
    PARTITION_POINT(count, space->segments.count, i, space->segments.items[i].start <= address);
    if (count == 0)
        return NULL;
    const struct mapped_segment *segment = &space->segments.items[count - 1];
    uint64_t size = segment->size;
    if (size == 0)
        size = symbol_library_segment_size(&spaces->namer->library, segment->uuid, segment->name);
    return address - segment->start < size ? segment : NULL;
}

/* Such a bundle has already moved a return address back into its call. */
static bool find_named_address(const struct space *space, uint64_t address, struct symbol_hit *hit)
{
    const symbol_ranges *named = &space->symbols.lines;
    size_t count;
    PARTITION_POINT(count, named->count, i, named->items[i].start <= address);
    if (count == 0 || named->items[count - 1].start != address) {
        bool is_in_function = symbol_table_find(&space->symbols, address, hit);
        hit->line = NULL;
        return is_in_function;
    }
    hit->function = &named->items[count - 1];
    hit->line = hit->function->line > 0 ? hit->function : NULL;
    hit->inlined_count = 0;
    return true;
}

/* Sets `*frame` if the space knows the address. */
static bool find_frame(struct address_spaces *spaces, struct space *space, uint64_t address, enum address_kind kind,
                       const struct apple_frame **frame)
{
    sort_once(space);
    struct symbol_hit hit;
    if (find_named_address(space, address, &hit)) {
        *frame = namer_frame_of(spaces->namer, &hit, hit.function->image, address);
        return true;
    }
    const struct mapped_segment *segment = segment_at(spaces, space, address);
    if (!segment)
        return false;
    const struct apple_mapping mapping = {segment->start, segment->image_start, segment->uuid, segment->name,
                                          segment->path};
    *frame = namer_frame_at(spaces->namer, &mapping, address, kind);
    return true;
}

const struct apple_frame *spaces_frame(struct address_spaces *spaces, int32_t pid, uint64_t address,
                                       enum address_kind kind)
{
    struct space *space = id_map_get(&spaces->by_pid, (uint32_t)pid);
    const struct apple_frame *frame = space ? id_map_get(&space->frames[kind], address) : NULL;
    if (frame)
        return frame;
    space = space_of(spaces, pid, FRAME_COST);
    if (!space)
        return NULL;
    struct space *kernel = id_map_get(&spaces->by_pid, KERNEL_PID);
    if (!find_frame(spaces, space, address, kind, &frame) &&
        !(kernel && find_frame(spaces, kernel, address, kind, &frame)))
        frame = namer_frame_at(spaces->namer, NULL, address, kind);
    if (!frame || id_map_set(&space->frames[kind], address, (void *)frame))
        return frame;
    kdebug_fail_memory(spaces->namer->source);
    return NULL;
}

void spaces_free(struct address_spaces *spaces)
{
    for (size_t i = 0; i < spaces->by_pid.capacity; i++) {
        struct space *space = spaces->by_pid.entries[i].value;
        if (!space)
            continue;
        free(space->segments.items);
        symbol_table_free(&space->symbols);
        id_map_free(&space->frames[ADDRESS_EXACT]);
        id_map_free(&space->frames[ADDRESS_OF_RETURN]);
    }
    id_map_free(&spaces->by_pid);
    arena_free(&spaces->arena);
}
