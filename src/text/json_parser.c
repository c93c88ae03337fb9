#include "text/json_parser.h"

#include "base/array.h"

#include <setjmp.h>

/* A parser has a handful of blocks. */
struct memory {
    ARRAY(void *) blocks;
    jmp_buf way_out;
};

static void **place_of(struct memory *memory, const void *block)
{
    for (size_t i = 0; i < memory->blocks.count; i++)
        if (memory->blocks.items[i] == block)
            return &memory->blocks.items[i];
    if (!ARRAY_PUSH(&memory->blocks, NULL))
        longjmp(memory->way_out, 1);
    return ARRAY_LAST(&memory->blocks);
}

static void *resize(void *context, void *old, size_t size)
{
    struct memory *memory = context;
    void **place = place_of(memory, old), *block = realloc(old, MAX(size, 1));
    if (!block)
        longjmp(memory->way_out, 1);
    return *place = block;
}

static void *allocate(void *context, size_t size)
{
    return resize(context, NULL, size);
}

static void release(void *context, void *block)
{
    *place_of(context, block) = NULL;
    free(block);
}

static bool try_parser(struct memory *memory, const yajl_callbacks *callbacks,
                       void (*use)(void *context, yajl_handle parser), void *context)
{
    if (setjmp(memory->way_out))
        return false;
    yajl_handle parser = yajl_alloc(callbacks, &(yajl_alloc_funcs){allocate, resize, release, memory}, context);
    yajl_config(parser, yajl_dont_validate_strings, 1);
    use(context, parser);
    return true;
}

bool json_with_parser(const yajl_callbacks *callbacks, void (*use)(void *context, yajl_handle parser), void *context)
{
    struct memory memory = {0};
    bool ok = try_parser(&memory, callbacks, use, context);
    for (size_t i = 0; i < memory.blocks.count; i++)
        free(memory.blocks.items[i]);
    free(memory.blocks.items);
    return ok;
}
