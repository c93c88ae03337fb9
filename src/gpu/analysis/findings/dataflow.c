#include "gpu/analysis/findings/dataflow.h"

#include "gpu/code/operands.h"
#include "gpu/code/register_names.h"

/* No operand is wider, so only damaged text is cut. */
enum { MAX_OPERAND_REGISTERS = 32 };

static void add_operands(struct gpu_flow *flow, const char *text, struct amdgpu_writes writes, unsigned addresses)
{
    struct amdgpu_register_name name = {0};
    while (flow->operand_count < GPU_MAX_OPERANDS && amdgpu_next_register(text, &name)) {
        unsigned bit = name.operand < GPU_MAX_OPERANDS ? 1u << name.operand : 0;
        unsigned first = amdgpu_register_slot(name.first);
        unsigned last = MIN(amdgpu_register_slot(name.last), first + MAX_OPERAND_REGISTERS - 1);
        flow->operands[flow->operand_count++] =
            (struct gpu_operand){(uint16_t)first,
                                 (uint16_t)last,
                                 .is_read = !(writes.written & bit) || (writes.also_read & bit),
                                 .is_written = writes.written & bit,
                                 .is_address = addresses & bit,
                                 .producer = GPU_NONE};
    }
}

static void list_operands(struct gpu_flow *flow, const struct gpu_row *row)
{
    const char *text = row->instruction->text;
    add_operands(flow, text, amdgpu_writes(text), amdgpu_address_operands(text, row->work));
    /* Such a load takes its place in LDS from m0, without naming it. */
    if (row->work.is_into_lds)
        add_operands(flow, "m0", (struct amdgpu_writes){0}, 1);
}

/* `writers` has the last row that wrote each register, plus 1. Rows before `first_row` are of other functions. */
static void link_row(struct gpu_flow *flow, uint32_t row, uint32_t first_row, uint32_t *writers)
{
    struct gpu_operand *end = flow->operands + flow->operand_count;
    for (struct gpu_operand *operand = flow->operands; operand != end; operand++) {
        uint32_t latest = 0;
        for (unsigned slot = operand->first; operand->is_read && slot <= operand->last; slot++)
            latest = MAX(latest, writers[slot]);
        operand->producer = latest > first_row ? latest - 1 : GPU_NONE;
    }
    for (const struct gpu_operand *operand = flow->operands; operand != end; operand++)
        for (unsigned slot = operand->first; operand->is_written && slot <= operand->last; slot++)
            writers[slot] = row + 1;
}

struct gpu_flow *gpu_trace_flow(const struct gpu_explanation *explanation)
{
    const struct gpu_row *rows = explanation->rows.items;
    struct gpu_flow *flows = calloc(explanation->rows.count, sizeof *flows);
    uint32_t writers[AMDGPU_REGISTER_SLOTS] = {0};
    uint32_t first_row = 0;
    for (uint32_t row = 0; flows && row < explanation->rows.count && rows[row].instruction; row++) {
        if (rows[row].instruction->function != rows[first_row].instruction->function)
            first_row = row;
        list_operands(&flows[row], &rows[row]);
        link_row(&flows[row], row, first_row, writers);
    }
    return flows;
}

uint32_t gpu_nearest_producer(const struct gpu_flow *flow)
{
    uint32_t nearest = GPU_NONE;
    for (size_t i = 0; i < flow->operand_count; i++) {
        uint32_t producer = flow->operands[i].producer;
        if (producer != GPU_NONE && (nearest == GPU_NONE || producer > nearest))
            nearest = producer;
    }
    return nearest;
}

/* What later instructions want a register's value for. */
enum { FOR_ADDRESS = 1, FOR_DATA = 2 };

/* Returns what the row's results are wanted for, and forgets it: earlier values of those registers are not. */
static uint8_t take_results(const struct gpu_flow *flow, uint8_t *wants)
{
    uint8_t wanted = 0;
    for (const struct gpu_operand *operand = flow->operands; operand != flow->operands + flow->operand_count; operand++)
        for (unsigned slot = operand->first; operand->is_written && slot <= operand->last; slot++) {
            wanted |= wants[slot];
            wants[slot] = 0;
        }
    return wanted;
}

static void want_inputs(const struct gpu_flow *flow, uint8_t wanted, uint8_t *wants)
{
    for (const struct gpu_operand *operand = flow->operands; operand != flow->operands + flow->operand_count; operand++)
        for (unsigned slot = operand->first; operand->is_read && slot <= operand->last; slot++)
            wants[slot] |= operand->is_address ? FOR_ADDRESS : wanted;
}

void gpu_find_address_work(const struct gpu_explanation *explanation, const struct gpu_flow *flows, uint32_t index,
                           bool *computes_address)
{
    /* An address can be made one or two iterations before its use, so the walk goes round the loop that often. */
    enum { ROUNDS = 3 };
    const struct gpu_loop *loop = &explanation->loops.items[index];
    uint8_t wants[AMDGPU_REGISTER_SLOTS] = {0};
    for (int round = 1; round <= ROUNDS; round++) {
        for (uint32_t at = loop->last + 1; at-- > loop->first;) {
            const struct gpu_row *row = &explanation->rows.items[at];
            if (!gpu_loop_holds(explanation, index, at))
                continue;
            bool is_alu = row->kind == KIND_VECTOR || row->kind == KIND_SCALAR;
            bool passes_on = is_alu && amdgpu_is_integer_work(row->instruction->text);
            uint8_t wanted = take_results(&flows[at], wants);
            want_inputs(&flows[at], passes_on ? wanted : FOR_DATA, wants);
            if (round == ROUNDS && row->loop == index && passes_on && wanted == FOR_ADDRESS)
                computes_address[at] = true;
        }
    }
}
