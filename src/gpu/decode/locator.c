#include "gpu/decode/locator.h"

struct att_pc att_locator_explain(struct att_locator *locator, struct att_pc pc, bool is_wave_start)
{
    if (pc.object != 0 || pc.address == 0)
        return pc;
    pc = att_loads_translate_late(locator->loads, pc.address);
    if (pc.object != 0 || pc.address == locator->last_unexplained)
        return pc;
    struct att_load load;
    bool may_guess = is_wave_start && locator->loads->list.count == 0;
    if (!att_code_find_load(locator->code, pc.address, may_guess, &load)) {
        locator->last_unexplained = pc.address;
        return pc;
    }
    if (!att_loads_add(locator->loads, load))
        fail_memory(locator->failure);
    return (struct att_pc){load.id, pc.address - load.address};
}

static struct att_query query_for(const struct att_locator *locator, struct att_pc pc, enum att_purpose purpose)
{
    return (struct att_query){
        .pc = pc, .purpose = purpose, .isa = locator->isa, .load = att_loads_by_id(locator->loads, pc.object)};
}

struct att_place att_locator_find(struct att_locator *locator, struct att_pc pc, enum att_purpose purpose)
{
    pc = att_locator_explain(locator, pc, purpose == ATT_WAVE_START);
    if (att_pc_is_null(pc))
        return (struct att_place){0};
    size_t slot = (pc.address >> 2 ^ pc.address >> 10 ^ pc.object) % COUNT_OF(locator->cache);
    if (!att_pc_equal(locator->cache[slot].pc, pc) || locator->cache[slot].purpose != purpose) {
        struct att_query query = query_for(locator, pc, purpose);
        locator->cache[slot].pc = pc;
        locator->cache[slot].purpose = purpose;
        locator->cache[slot].place = att_code_find(locator->code, &query);
    }
    return locator->cache[slot].place;
}

const char *att_locator_kernel_name(struct att_locator *locator, struct att_pc pc)
{
    struct att_query query = query_for(locator, pc, ATT_WAVE_START);
    return att_code_kernel_name(locator->code, &query);
}
