#include "gpu/code/registers/value.h"

/* An operand's parts, counted from another register. */
static amdgpu_parts seen_from(unsigned first, const struct amdgpu_operand *operand, amdgpu_parts parts)
{
    if (operand->first >= first + AMDGPU_MAX_RUN || first >= operand->first + (unsigned)AMDGPU_MAX_RUN)
        return 0;
    return operand->first >= first ? parts << 2 * (operand->first - first) : parts >> 2 * (first - operand->first);
}

static struct amdgpu_value_link link_of(const struct amdgpu_value_search *search, struct amdgpu_value_path path,
                                        struct amdgpu_value_step step, bool writes)
{
    const struct amdgpu_effects *effects = step.liveness->graph->effects[step.instruction];
    const struct amdgpu_live_row *row = &step.liveness->rows[step.instruction];
    struct amdgpu_value_link link = {.row = step.row, .writes = writes, .record = step.record};
    for (size_t i = 0; i < effects->count; i++) {
        const struct amdgpu_operand *operand = &effects->operands[i];
        amdgpu_parts used = writes ? amdgpu_parts_written(operand) : amdgpu_parts_read(operand);
        amdgpu_parts parts = seen_from(search->first, operand, used) & path.open;
        if (!parts)
            continue;
        link.parts |= parts;
        link.operands |= UINT32_C(1) << i;
        /* Without a solution nothing says whether lanes are off. */
        bool may_spare_lanes = amdgpu_is_vector(operand) && (row->spares_lanes || !step.liveness->is_solved);
        bool has_same_lanes = step.row >= search->same_lanes_first && step.row < search->same_lanes_end;
        link.is_partial |= writes && (operand->keeps_some || (may_spare_lanes && !has_same_lanes));
    }
    link.is_certain = (link.parts & ~path.unsure) != 0;
    return link;
}

static unsigned doubts_of(const struct amdgpu_value_search *search, struct amdgpu_value_step step)
{
    unsigned doubts = step.liveness->graph->effects[step.instruction]->doubts;
    unsigned wanted = AMDGPU_DOUBT_UNDECODED | (step.follows_calls ? 0 : AMDGPU_DOUBT_CALL);
    if (search->first < AMDGPU_S0)
        wanted |= AMDGPU_DOUBT_VECTOR_INDEX | AMDGPU_DOUBT_VECTOR_BANKS;
    else if (search->first < AMDGPU_VCC)
        wanted |= AMDGPU_DOUBT_SCALAR_INDEX;
    return doubts & wanted;
}

bool amdgpu_value_is_touched(const struct amdgpu_value_search *search, struct amdgpu_value_path path,
                             struct amdgpu_value_step step)
{
    if (doubts_of(search, step) & ~search->doubts)
        return true;
    return link_of(search, path, step, true).parts ||
           (!search->omits_reads && link_of(search, path, step, false).parts);
}

/* False if there is no room for it. */
static bool keep_link(struct amdgpu_value_search *search, struct amdgpu_value_link link)
{
    for (size_t i = 0; i < search->link_count; i++) {
        struct amdgpu_value_link *known = &search->links[i];
        if (known->row == link.row && known->writes == link.writes) {
            known->parts |= link.parts;
            known->operands |= link.operands;
            return true;
        }
    }
    if (search->link_count >= (link.writes ? AMDGPU_MAX_LINKS : AMDGPU_MAX_READ_LINKS))
        return false;
    search->links[search->link_count++] = link;
    return true;
}

static void pass_reads(struct amdgpu_value_search *search, struct amdgpu_value_path path, struct amdgpu_value_step step)
{
    struct amdgpu_value_link link = link_of(search, path, step, false);
    if (link.parts && !search->omits_reads)
        search->omits_reads = !keep_link(search, link);
}

void amdgpu_value_pass_writes(struct amdgpu_value_search *search, struct amdgpu_value_path *path,
                              struct amdgpu_value_step step)
{
    struct amdgpu_value_link link = link_of(search, *path, step, true);
    if (!link.parts)
        return;
    if (!keep_link(search, link)) {
        search->ends[AMDGPU_END_OF_PATIENCE] |= path->open;
        path->open = 0;
    } else if (link.is_partial) {
        path->unsure |= link.parts;
    } else {
        path->open &= ~link.parts;
    }
}

void amdgpu_value_pass(struct amdgpu_value_search *search, struct amdgpu_value_path *path,
                       struct amdgpu_value_step step)
{
    unsigned doubts = doubts_of(search, step);
    search->doubts |= doubts;
    if (doubts)
        path->unsure |= path->open;
    if (search->backwards)
        amdgpu_value_pass_writes(search, path, step);
    pass_reads(search, *path, step);
    if (!search->backwards)
        amdgpu_value_pass_writes(search, path, step);
}
