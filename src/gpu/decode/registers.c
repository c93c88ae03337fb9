#include "gpu/decode/registers.h"

#include "base/bytes.h"

enum { GROUP_X = 0x07, GROUP_Z = 0x09, PROGRAM_LOW = 0x0c, PROGRAM_HIGH = 0x0d, RSRC1 = 0x12, RSRC2 = 0x13 };
enum { MAX_GROUP_SIZE = 1024 };
enum { SIGNATURE = 0x434f5200, OPCODE_CODE_OBJECT = 4, OPCODE_AGENT_INFO = 6 };
enum { TAIL, SIZE_LOW, ADDRESS_LOW, ADDRESS_HIGH, SIZE_HIGH, ID_LOW, ID_HIGH };
enum { REALTIME_KHZ, COUNTER_INTERVAL };

static const uint64_t ADDRESS_MASK = (UINT64_C(1) << 48) - 1;

static uint64_t joined(const uint32_t words[2])
{
    return (uint64_t)words[1] << 32 | words[0];
}

void att_registers_write_compute(struct att_registers *registers, unsigned queue, unsigned address, uint32_t value)
{
    if (address == PROGRAM_LOW || address == PROGRAM_HIGH) {
        registers->queues[queue].program[address - PROGRAM_LOW] = value;
        registers->translated_queues = 0;
    } else if (address >= GROUP_X && address <= GROUP_Z) {
        registers->queues[queue].group_sides[address - GROUP_X] = (uint16_t)bits(value, 0, 15);
    } else if (address == RSRC1) {
        registers->queues[queue].vgpr_blocks = (uint8_t)(bits(value, 0, 5) + 1);
    } else if (address == RSRC2) {
        registers->queues[queue].has_lds = true;
        registers->queues[queue].lds_blocks = (uint16_t)bits(value, 15, 23);
    }
}

tks_gpu_launch att_registers_launch(const struct att_registers *registers, unsigned index)
{
    const struct att_queue *queue = &registers->queues[index];
    uint64_t size = (uint64_t)queue->group_sides[0] * queue->group_sides[1] * queue->group_sides[2];
    return (tks_gpu_launch){.workgroup_size = size <= MAX_GROUP_SIZE ? (uint16_t)size : 0,
                            .has_lds = queue->has_lds,
                            .lds_blocks = queue->lds_blocks,
                            .vgpr_blocks = queue->vgpr_blocks};
}

static bool apply_tail(struct att_loads *loads, const struct att_queue *queue, uint32_t tail)
{
    struct att_load load = {
        .id = bits(tail, 2, 31) ? bits(tail, 2, 31) : joined(queue->id),
        .address = joined(queue->address),
        /* rocprofv2 writes the low word twice. */
        .size = queue->size[1] == queue->size[0] ? queue->size[0] : joined(queue->size),
        .from_start = bits(tail, 1, 1),
    };
    if (bits(tail, 0, 0)) {
        att_loads_remove(loads, load.id);
        return true;
    }
    return load.id == 0 || load.size == 0 || att_loads_add(loads, load);
}

bool att_registers_write_userdata(struct att_registers *registers, unsigned queue_index, uint32_t value)
{
    if (!registers->signature_seen && value == SIGNATURE) {
        registers->signature_seen = true;
        registers->payload_due = false;
        return true;
    }
    if (registers->payload_due) {
        struct att_queue *queue = &registers->queues[queue_index];
        registers->payload_due = false;
        if (registers->payload_type == TAIL) {
            registers->translated_queues = 0;
            return apply_tail(&registers->loads, queue, value);
        }
        uint32_t *const fields[] = {
            [SIZE_LOW] = &queue->size[0],        [SIZE_HIGH] = &queue->size[1], [ADDRESS_LOW] = &queue->address[0],
            [ADDRESS_HIGH] = &queue->address[1], [ID_LOW] = &queue->id[0],      [ID_HIGH] = &queue->id[1]};
        *fields[registers->payload_type] = value;
        return true;
    }
    unsigned opcode = bits(value, 0, 7), type = bits(value, 8, 11), argument = bits(value, 12, 31);
    /* Real captures have streams with load packets and no signature, so these do not wait for it. */
    if (opcode == OPCODE_CODE_OBJECT && argument == 0 && type <= ID_HIGH) {
        registers->payload_due = true;
        registers->payload_type = type;
    } else if (opcode == OPCODE_AGENT_INFO && registers->signature_seen) {
        if (type == REALTIME_KHZ)
            registers->realtime_hz = argument * UINT64_C(1000);
        else if (type == COUNTER_INTERVAL)
            registers->counter_interval = argument;
    }
    return true;
}

void att_registers_translate_program(struct att_registers *registers, unsigned index)
{
    struct att_queue *queue = &registers->queues[index];
    queue->start = att_loads_translate(&registers->loads, joined(queue->program) << 8 & ADDRESS_MASK);
    registers->translated_queues |= 1u << index;
}

struct att_pc att_registers_jump_target(struct att_registers *registers, uint64_t words)
{
    return att_loads_translate(&registers->loads, words << 2 & ADDRESS_MASK);
}
