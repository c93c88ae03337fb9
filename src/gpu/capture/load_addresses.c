#include "gpu/capture/load_addresses.h"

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
        if (old->unloaded && !old->from_start && (old->id == load.id || loads->list.count == ATT_MAX_LOADS))
            reusable = old;
    }
    if (reusable)
        *reusable = load;
    loads->overflowed |= !reusable && loads->list.count == ATT_MAX_LOADS;
    return reusable || loads->list.count == ATT_MAX_LOADS || ARRAY_PUSH(&loads->list, load);
}

void att_loads_remove(struct att_loads *loads, uint64_t id)
{
    for (size_t i = 0; i < loads->list.count; i++)
        loads->list.items[i].unloaded |= loads->list.items[i].id == id;
}

static struct att_pc within(const struct att_load *load, uint64_t address)
{
    return (struct att_pc){load->id, address - load->address};
}

struct att_pc att_loads_translate(struct att_loads *loads, uint64_t address)
{
    /* What is loaded does not overlap, so the search can begin where the last one ended. */
    for (size_t tried = 0; tried < loads->list.count; tried++) {
        const struct att_load *load = &loads->list.items[loads->last_found];
        if (contains(load, address) && !load->unloaded)
            return within(load, address);
        loads->last_found = (loads->last_found ? loads->last_found : loads->list.count) - 1;
    }
    return (struct att_pc){0, address};
}

struct att_pc att_loads_translate_late(const struct att_loads *loads, uint64_t address)
{
    for (size_t i = 0; i < loads->list.count; i++)
        if (contains(&loads->list.items[i], address) && loads->list.items[i].from_start)
            return within(&loads->list.items[i], address);
    return (struct att_pc){0, address};
}

const struct att_load *att_loads_by_id(const struct att_loads *loads, uint64_t id)
{
    for (size_t i = loads->list.count; i-- > 0;)
        if (loads->list.items[i].id == id)
            return &loads->list.items[i];
    return NULL;
}
