#include "att/loads.h"

/* Look-ups scan the list. Real processes load hundreds of objects. */
enum { MAX_LOADS = 8192 };

static bool contains(const struct att_load *load, uint64_t address)
{
    return address - load->address < load->size;
}

bool att_loads_add(struct att_loads *loads, struct att_load load)
{
    struct att_load *reusable = NULL;
    for (size_t i = 0; i < loads->list.count; i++) {
        struct att_load *old = &loads->list.items[i];
        if (!old->unloaded && (old->id == load.id || contains(old, load.address) || contains(&load, old->address)))
            return true;
        if (old->unloaded && !old->from_start && (old->id == load.id || loads->list.count == MAX_LOADS))
            reusable = old;
    }
    if (reusable)
        *reusable = load;
    return reusable || loads->list.count == MAX_LOADS || ARRAY_PUSH(&loads->list, load);
}

void att_loads_remove(struct att_loads *loads, uint64_t id)
{
    for (size_t i = 0; i < loads->list.count; i++)
        loads->list.items[i].unloaded |= loads->list.items[i].id == id;
}

static struct att_pc translate(const struct att_loads *loads, uint64_t address, bool late)
{
    for (size_t i = 0; i < loads->list.count; i++) {
        const struct att_load *load = &loads->list.items[i];
        if (contains(load, address) && (late ? load->from_start : !load->unloaded))
            return (struct att_pc){load->id, address - load->address};
    }
    return (struct att_pc){0, address};
}

struct att_pc att_loads_translate(const struct att_loads *loads, uint64_t address)
{
    return translate(loads, address, false);
}

struct att_pc att_loads_translate_late(const struct att_loads *loads, uint64_t address)
{
    return translate(loads, address, true);
}

const struct att_load *att_loads_by_id(const struct att_loads *loads, uint64_t id)
{
    for (size_t i = loads->list.count; i-- > 0;)
        if (loads->list.items[i].id == id)
            return &loads->list.items[i];
    return NULL;
}
