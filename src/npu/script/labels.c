#include "npu/script/labels.h"

#include "npu/script/registers.h"

#include <stdio.h>

enum { COLUMN_BITS = 0x7f, ROW_BITS = 0x1f };

/* One finding stands for all counters with the same kind of fault. */
struct fault {
    size_t count;
    uint32_t line;
    struct aie_counter_name first, second;
};

struct labeller {
    struct aie_script *script;
    struct aie_registers registers;
    struct id_map counters; /* by the id of their list and their address */
    struct id_map ports;    /* by tile, channel and event: the counter that counts it */
    bool devices[AIE_DEVICE_OTHER + 1];
    struct fault contradicted, repeated, unknown;
};

const char *aie_module_text(const struct aie_counter *counter)
{
    return counter->module == AIE_UNKNOWN_MODULE ? counter->module_name : aie_modules[counter->module].head_name;
}

const char *aie_event_text(const struct aie_counter *counter)
{
    if (counter->event == AIE_UNKNOWN_EVENT)
        return counter->event_name;
    if (counter->event == AIE_RUNNING)
        return "running";
    return counter->event == AIE_STALLED ? "stalled" : aie_event_names[counter->event];
}

struct aie_counter_name aie_name_counter(const struct aie_counter *counter)
{
    static const char *const of_ddr[] = {"read", "write"}, *const of_others[] = {"input", "output"};
    struct aie_counter_name name;
    const char *module = aie_module_text(counter), *event = aie_event_text(counter);
    if (!module) {
        snprintf(name.text, sizeof name.text, "register 0x%08x", counter->address);
        return name;
    }
    char port[16] = "", number[16] = "";
    if (counter->direction != AIE_NO_DIRECTION)
        snprintf(port, sizeof port, " %s %u", (counter->module == AIE_SHIM ? of_ddr : of_others)[counter->direction],
                 counter->channel);
    if (counter->event == AIE_UNKNOWN_EVENT)
        snprintf(number, sizeof number, " counter %u%s", counter->number, event ? ":" : "");
    snprintf(name.text, sizeof name.text, "%s(%u,%u)%s%s%s%s", module, counter->column, counter->row, port, number,
             event ? " " : "", event ? event : "");
    return name;
}

static void note_fault(struct fault *fault, uint32_t line, const struct aie_counter *first,
                       const struct aie_counter *second)
{
    if (fault->count++ == 0)
        *fault = (struct fault){1, line, aie_name_counter(first), aie_name_counter(second)};
}

/* Labels do not agree on which of its two modules has a core's counters. */
static enum aie_module tile_of(enum aie_module module)
{
    if (module == AIE_PLIO)
        return AIE_SHIM;
    return module == AIE_MEMORY ? AIE_CORE : module;
}

/* The label's tile stands unless the address is in another kind of tile, since a design can number them otherwise. */
static enum aie_device place(struct aie_counter *counter, bool has_label)
{
    struct aie_counter placed = *counter;
    enum aie_device device = aie_place_counter(&placed);
    if (device == AIE_DEVICE_UNTOLD)
        return has_label ? AIE_DEVICE_OTHER : AIE_DEVICE_UNTOLD;
    if (counter->module == AIE_PLIO && placed.module == AIE_SHIM)
        placed.module = AIE_PLIO;
    if (!has_label || (!counter->lacks_module && tile_of(placed.module) != tile_of(counter->module))) {
        placed.column = (uint8_t)(counter->address >> aie_ve2.column_shift & COLUMN_BITS);
        placed.row = (uint8_t)(counter->address >> aie_ve2.row_shift & ROW_BITS);
    }
    *counter = placed;
    return device;
}

static bool contradicts(const struct aie_counter *label, const struct aie_counter *counter)
{
    if (!label->lacks_module && tile_of(label->module) != tile_of(counter->module))
        return true;
    bool has_direction = label->direction != AIE_NO_DIRECTION;
    if (has_direction && label->direction != counter->direction)
        return true;
    if (label->lacks_event)
        return false;
    bool differs_in_channel = has_direction && label->channel != counter->channel;
    return differs_in_channel || label->event != counter->event || label->number != counter->number;
}

/* Two counters can be set up for the very same thing, which the totals must have only once. */
static void set_apart_if_repeated(struct labeller *labeller, struct aie_counter *counter, uint32_t list, uint32_t line)
{
    struct aie_script *script = labeller->script;
    uint32_t tile = counter->address >> aie_ve2.row_shift;
    uint64_t key = (uint64_t)list << 32 | tile << 16 | counter->event << 8 | counter->direction << 1 | counter->channel;
    const struct aie_counter *first = id_map_get(&labeller->ports, key);
    if (!first) {
        script->out_of_memory |= !id_map_set(&labeller->ports, key, counter);
        return;
    }
    counter->event_name = arena_format(&script->arena, "a repeat of counter %u", first->number);
    counter->event = AIE_UNKNOWN_EVENT;
    counter->direction = AIE_NO_DIRECTION;
    note_fault(&labeller->repeated, line, counter, first);
}

/* `label` may be NULL. */
static void identify(struct labeller *labeller, const struct aie_counter *label, const struct aie_statement *read,
                     uint32_t list, struct aie_counter *counter)
{
    struct aie_script *script = labeller->script;
    *counter = label ? *label : (struct aie_counter){.module = AIE_UNKNOWN_MODULE, .direction = AIE_NO_DIRECTION};
    counter->address = read->operands[0];
    if (!label)
        counter->column = (uint8_t)(counter->address >> aie_ve2.column_shift & COLUMN_BITS);
    if (counter->module_name)
        counter->module_name = aie_script_keep(script, counter->module_name);
    if (counter->event_name)
        counter->event_name = aie_script_keep(script, counter->event_name);
    if (counter->module_name || counter->event_name)
        note_fault(&labeller->unknown, read->line, counter, counter);
    /* Nothing can contradict a name whose meaning is not known. */
    if (counter->module_name)
        return;
    enum aie_device device = place(counter, label != NULL);
    labeller->devices[device] = true;
    if (counter->event_name)
        return;
    bool is_set_up = device == AIE_DEVICE_VE2 && aie_apply_writes(&labeller->registers, counter, &script->arena);
    if (label && contradicts(label, counter))
        note_fault(&labeller->contradicted, read->line, label, counter);
    if (is_set_up && aie_is_of_ddr(counter))
        set_apart_if_repeated(labeller, counter, list, read->line);
}

const struct aie_metadata_group *aie_block_labels(const struct aie_script *script, const struct aie_block *block,
                                                  const struct aie_metadata *metadata)
{
    const struct aie_statement *time = aie_block_timestamp(script, block);
    uint32_t id;
    return time && aie_timestamp_id(time->variable, &id) ? aie_metadata_group(metadata, id) : NULL;
}

/* The labels under the id of the block's timestamp describe its read_reg statements, in order. */
static void label_block(struct labeller *labeller, const struct aie_block *block, const struct aie_metadata *metadata)
{
    struct aie_script *script = labeller->script;
    const struct aie_metadata_group *group = aie_block_labels(script, block, metadata);
    uint32_t list = group ? group->id : AIE_NONE;
    for (size_t i = 0, reads = 0; i < block->statement_count && !script->out_of_memory; i++) {
        struct aie_statement *read = &script->statements.items[block->first_statement + i];
        if (read->action != AIE_DO_READ_REG)
            continue;
        const struct aie_counter *label = NULL;
        if (group && reads < group->count)
            label = &metadata->counters.items[group->first + reads++];
        uint64_t key = (uint64_t)list << 32 | read->operands[0];
        bool is_new = !id_map_get(&labeller->counters, key);
        struct aie_counter *counter = id_map_obtain(&labeller->counters, key, &script->arena, sizeof *counter);
        if (counter && is_new)
            identify(labeller, label, read, list, counter);
        read->counter = counter;
        script->out_of_memory |= !counter || script->arena.failed;
    }
}

static const char *others_of(struct aie_script *script, const struct fault *fault)
{
    const char *text = fault->count > 1 ? arena_format(&script->arena, " (and %zu more)", fault->count - 1) : "";
    script->out_of_memory |= !text;
    return text ? text : "";
}

static void report_faults(const struct labeller *labeller, const struct aie_metadata *metadata)
{
    static const char rewrite[] = "write the script again with `tickscope aie ct`";
    static const char rename[] = "correct it if it is misspelt";
    struct aie_script *script = labeller->script;
    const struct fault *fault = &labeller->contradicted;
    if (fault->count > 0)
        aie_find(script, TKS_AIE_WRONG, fault->line, AIE_LABELS_DIFFER, rewrite,
                 "the metadata calls a counter `%s`, but by the script's own registers and ports it is `%s`%s. Reports "
                 "follow the registers",
                 fault->first.text, fault->second.text, others_of(script, fault));
    fault = &labeller->repeated;
    if (fault->count > 0)
        aie_find(script, TKS_AIE_WRONG, fault->line, AIE_LABELS_DIFFER, rewrite,
                 "the script sets two counters up for `%s`%s. Reports keep the second out of the totals",
                 fault->second.text, others_of(script, fault));
    fault = &labeller->unknown;
    if (fault->count > 0)
        aie_find(script, TKS_AIE_DOUBTFUL, fault->line, AIE_UNKNOWN_COUNTER, rename,
                 "the counter `%s` is of an unknown kind%s. Reports show its increase, apart from totals and verdicts",
                 fault->first.text, others_of(script, fault));
    if (metadata->unknown_key)
        aie_find(script, TKS_AIE_DOUBTFUL, script->metadata_line, AIE_UNKNOWN_COUNTER, rename,
                 "the counter metadata has the unknown key \"%s\", which reports do not take into account",
                 metadata->unknown_key);
}

void aie_label_counters(struct aie_script *script, const struct aie_metadata *metadata)
{
    struct labeller labeller = {.script = script};
    script->out_of_memory |= !aie_registers_read(&labeller.registers, script);
    for (size_t i = 0; i < script->blocks.count; i++) {
        const struct aie_block *block = &script->blocks.items[i];
        if (block->type == AIE_JPROBE && aie_block_timestamp(script, block))
            label_block(&labeller, block, metadata);
    }
    for (enum aie_device device = AIE_DEVICE_VE2; device <= AIE_DEVICE_OTHER && !script->device; device++)
        script->device = labeller.devices[device] ? device : AIE_DEVICE_UNTOLD;
    report_faults(&labeller, metadata);
    aie_registers_free(&labeller.registers);
    id_map_free(&labeller.counters);
    id_map_free(&labeller.ports);
}
