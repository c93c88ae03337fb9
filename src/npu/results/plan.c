#include "npu/results/plan.h"

#include "base/text.h"

enum { MAX_COUNTER_PLACES = 1 << 26 };

static bool number_values(struct aie_plan *plan, tks_error *error)
{
    const struct aie_script *script = &plan->script;
    plan->start_time = plan->end_time = AIE_NONE;
    plan->first_values = calloc(script->probes.count + 1, sizeof *plan->first_values);
    plan->order = aie_probes_by_uc(script);
    if (!plan->first_values || !plan->order)
        return fail_memory(error);
    for (size_t i = 0; i < script->probes.count; i++) {
        const struct aie_block *block = aie_block_of(script, &script->probes.items[i]);
        const struct aie_statement *time = block->type <= AIE_END ? aie_block_timestamp(script, block) : NULL;
        plan->first_values[i] = (uint32_t)plan->value_count;
        if (time && block->type == AIE_BEGIN)
            plan->start_time = plan->first_values[i] + time->scalar;
        if (time && block->type == AIE_END)
            plan->end_time = plan->first_values[i] + time->scalar;
        plan->value_count += script->probes.items[i].dropped ? 0 : block->scalar_count;
    }
    return true;
}

static size_t find_counter(const struct aie_unit *unit, uint32_t address)
{
    const size_t *place = id_map_get(&unit->counter_places, address);
    return place ? *place : unit->counters.count;
}

static bool add_counters(struct aie_plan *plan, struct aie_unit *unit, const struct aie_block *block, tks_error *error)
{
    const struct aie_script *script = &plan->script;
    const struct aie_metadata_group *group = aie_block_labels(script, block, &plan->metadata);
    size_t reads = 0;
    for (size_t i = 0; i < block->statement_count; i++) {
        const struct aie_statement *statement = aie_statement_at(script, block, i);
        if (!statement->counter)
            continue;
        struct aie_counter counter = *statement->counter;
        reads++;
        if (find_counter(unit, counter.address) < unit->counters.count)
            continue;
        if (unit->counters.count == AIE_MAX_UNIT_COUNTERS)
            return fail(error, TKS_ERROR_INPUT, "%s: uC %u reads more than the limit of %d registers", script->name,
                        unit->uc, AIE_MAX_UNIT_COUNTERS);
        size_t *place = id_map_obtain(&unit->counter_places, counter.address, &plan->script.arena, sizeof *place);
        if (!place || !ARRAY_PUSH(&unit->counters, counter))
            return fail_memory(error);
        *place = unit->counters.count - 1;
    }
    return !group || group->count == reads ||
           fail(error, TKS_ERROR_INPUT, "%s:%u: this probe reads %zu counters, and the metadata lists %zu",
                script->name, block->line, reads, group->count);
}

static const uint32_t *map_counters(struct aie_script *script, const struct aie_unit *unit,
                                    const struct aie_block *block)
{
    uint32_t *scalars = arena_alloc(&script->arena, unit->counters.count * sizeof *scalars);
    if (!scalars)
        return NULL;
    memset(scalars, 0xff, unit->counters.count * sizeof *scalars);
    for (size_t i = 0; i < block->statement_count; i++) {
        const struct aie_statement *statement = aie_statement_at(script, block, i);
        if (statement->action == AIE_DO_READ_REG)
            scalars[find_counter(unit, statement->operands[0])] = statement->scalar;
    }
    return scalars;
}

static bool add_units(struct aie_plan *plan, tks_error *error)
{
    struct aie_script *script = &plan->script;
    const struct aie_block *block = NULL;
    const struct aie_statement *time = NULL;
    for (size_t i = 0; i < script->probes.count; i++) {
        const struct aie_probe *probe = &script->probes.items[plan->order[i]];
        if (block != aie_block_of(script, probe)) {
            block = aie_block_of(script, probe);
            time = aie_block_timestamp(script, block);
        }
        if (probe->dropped || block->type != AIE_JPROBE || !time)
            continue;
        if ((plan->units.count == 0 || ARRAY_LAST(&plan->units)->uc != probe->uc) &&
            !ARRAY_PUSH(&plan->units, (struct aie_unit){.uc = probe->uc}))
            return fail_memory(error);
        struct aie_unit *unit = ARRAY_LAST(&plan->units);
        bool is_new = unit->points.count == 0 || ARRAY_LAST(&unit->points)->probe->block != probe->block;
        if (is_new && !add_counters(plan, unit, block, error))
            return false;
        uint32_t first = plan->first_values[plan->order[i]];
        if (!ARRAY_PUSH(&unit->points, (struct aie_point){probe, first + time->scalar, first, NULL, AIE_NONE}))
            return fail_memory(error);
    }
    return true;
}

static bool check_size(const struct aie_plan *plan, tks_error *error)
{
    uint64_t places = 0;
    for (size_t i = 0; i < plan->units.count; i++)
        places += (uint64_t)plan->units.items[i].points.count * plan->units.items[i].counters.count;
    return (places <= MAX_COUNTER_PLACES && plan->layers.count <= AIE_MAX_LAYERS) ||
           fail(error, TKS_ERROR_INPUT, "%s passes the limit of %d layers, or of %d probes times their uC's counters",
                plan->script.name, AIE_MAX_LAYERS, MAX_COUNTER_PLACES);
}

static bool map_all_counters(struct aie_plan *plan, tks_error *error)
{
    struct aie_script *script = &plan->script;
    for (struct aie_unit *unit = plan->units.items; unit && unit < plan->units.items + plan->units.count; unit++) {
        for (size_t i = 0; i < unit->points.count; i++) {
            struct aie_point *point = &unit->points.items[i];
            point->scalars = i > 0 && point[-1].probe->block == point->probe->block
                                 ? point[-1].scalars
                                 : map_counters(script, unit, aie_block_of(script, point->probe));
            if (!point->scalars)
                return fail_memory(error);
        }
    }
    return true;
}

static bool all_have_ids(const struct aie_plan *plan)
{
    for (size_t u = 0; u < plan->units.count; u++)
        for (size_t i = 0; i < plan->units.items[u].points.count; i++)
            if (!plan->units.items[u].points.items[i].probe->has_id)
                return false;
    return true;
}

/* The intervals of different uCs are one layer if they lie between the same two ids, and equally many such intervals
 * came before. Without ids they are matched by position. */
struct layer_key {
    uint32_t from, to, repeat;
};

struct layer_maps {
    struct map repeats; /* by `from`, `to` and uC: the last `repeat` that was given out */
    struct map layers;  /* by struct layer_key: the index in the plan */
};

static bool assign_layer(struct aie_plan *plan, struct layer_maps *maps, const struct aie_unit *unit, size_t index,
                         bool by_id)
{
    struct aie_point *point = &unit->points.items[index];
    const struct aie_probe *probe = point->probe;
    struct layer_key key = {.from = (uint32_t)index};
    if (by_id)
        key = (struct layer_key){.from = probe->id, .to = point[1].probe->id};
    uint32_t repeat_key[] = {key.from, key.to, unit->uc};
    uint32_t *repeat = map_index(&maps->repeats, repeat_key, sizeof repeat_key);
    if (!repeat)
        return false;
    *repeat = *repeat == UINT32_MAX ? 0 : *repeat + 1;
    key.repeat = *repeat;
    uint32_t *known = map_index(&maps->layers, &key, sizeof key);
    if (!known)
        return false;
    if (*known == UINT32_MAX) {
        struct aie_layer layer = {.name = arena_format(&plan->script.arena, "layer %u", key.from),
                                  .id = by_id ? (int64_t)probe->id : -1};
        *known = (uint32_t)plan->layers.count;
        if (!layer.name || !ARRAY_PUSH(&plan->layers, layer))
            return false;
    }
    point->layer = *known;
    struct aie_layer *layer = &plan->layers.items[point->layer];
    if (probe->name && !layer->annotated)
        *layer = (struct aie_layer){probe->name, layer->id, true};
    return true;
}

static bool add_layers(struct aie_plan *plan, struct warnings *warnings)
{
    struct layer_maps maps = {0};
    bool by_id = all_have_ids(plan), ok = true;
    plan->signature = hash_bytes(0, plan->script.kernel, strlen(plan->script.kernel));
    for (size_t u = 0; ok && u < plan->units.count; u++) {
        const struct aie_unit *unit = &plan->units.items[u];
        if (!by_id && unit->points.count != plan->units.items[0].points.count)
            warn(warnings, "LAYERS_GUESSED",
                 "%s: its uCs have different numbers of timestamps, so lining their layers up by position is a guess; "
                 "--elf gives their ids",
                 plan->script.name);
        for (size_t i = 0; ok && i < unit->points.count && plan->layers.count <= AIE_MAX_LAYERS; i++) {
            const struct aie_point *point = &unit->points.items[i];
            const char *file = aie_block_of(&plan->script, point->probe)->file;
            ok = i + 1 == unit->points.count || assign_layer(plan, &maps, unit, i, by_id);
            uint32_t place[] = {unit->uc, point->probe->number, point->layer};
            const char *name = point->probe->name ? point->probe->name : "";
            plan->signature = hash_bytes(hash_bytes(plan->signature, file, strlen(file)), place, sizeof place);
            plan->signature = hash_bytes(plan->signature, name, strlen(name));
        }
    }
    map_free(&maps.repeats);
    map_free(&maps.layers);
    return ok;
}

/* A script too long for XRT 2.25 is fine in a later one, and here is its result. */
static bool require_usable(struct aie_script *script, struct warnings *warnings, tks_error *error)
{
    for (size_t i = 0; i < script->findings.count; i++) {
        tks_aie_finding *finding = &script->findings.items[i];
        if (text_equal(finding->code, "XRT_HANGS"))
            finding->severity = TKS_AIE_DOUBTFUL;
        else if (text_equal(finding->code, "METADATA"))
            finding->severity = TKS_AIE_FATAL;
        else if (text_equal(finding->code, "UNKNOWN_PLACE"))
            warn(warnings, finding->code, "%s:%u: %s. Is this the ELF that ran?", script->name, finding->line,
                 finding->message);
        else if (text_equal(finding->code, AIE_LABELS_DIFFER) || text_equal(finding->code, AIE_UNKNOWN_COUNTER))
            warn(warnings, finding->code, "%s:%u: %s", script->name, finding->line, finding->message);
    }
    return aie_script_require_sound(script, error);
}

/* Only a script with metadata is meant for a report, so only there is such a read likely to be a counter. */
static void warn_of_unused_reads(const struct aie_script *script, struct warnings *warnings)
{
    for (size_t i = 0; script->metadata && i < script->statements.count; i++) {
        const struct aie_statement *statement = &script->statements.items[i];
        if (statement->action != AIE_DO_READ_REG || statement->counter)
            continue;
        warn(warnings, AIE_UNKNOWN_COUNTER,
             "%s:%u: register 0x%08x is read outside the jprobes that take a timestamp, so it belongs to no layer. "
             "Reports leave such reads out",
             script->name, statement->line, statement->operands[0]);
        return;
    }
}

const char *aie_device_name(enum aie_device device)
{
    static const char *const names[] = {
        [AIE_DEVICE_VE2] = "VE2", [AIE_DEVICE_AIE4] = "AIE4", [AIE_DEVICE_OTHER] = "unknown"};
    return names[device];
}

bool aie_plan_make(struct aie_plan *plan, const char *name, char *text, const struct aie_elf *elf,
                   struct warnings *warnings, tks_error *error)
{
    *plan = (struct aie_plan){.bound = elf != NULL};
    struct aie_script *script = &plan->script;
    if (!aie_script_parse(script, name, text, error))
        return false;
    if (elf && !aie_script_bind_elf(script, elf, NULL, warnings, error))
        return false;
    if (!aie_script_check(script, error) || !require_usable(script, warnings, error))
        return false;
    if (script->metadata && !aie_metadata_parse(&plan->metadata, script->metadata, error))
        return false;
    warn_of_unused_reads(script, warnings);
    plan->device = elf && aie_elf_is_aie4(elf) ? AIE_DEVICE_AIE4 : script->device;
    if (!number_values(plan, error) || !add_units(plan, error))
        return false;
    if (!add_layers(plan, warnings))
        return fail_memory(error);
    return check_size(plan, error) && map_all_counters(plan, error);
}

void aie_plan_free(struct aie_plan *plan)
{
    for (size_t i = 0; i < plan->units.count; i++) {
        free(plan->units.items[i].points.items);
        free(plan->units.items[i].counters.items);
        id_map_free(&plan->units.items[i].counter_places);
    }
    free(plan->units.items);
    free(plan->layers.items);
    free(plan->first_values);
    free(plan->order);
    free(plan->slots);
    free(plan->blank);
    map_free(&plan->probe_names);
    aie_metadata_free(&plan->metadata);
    aie_script_free(&plan->script);
}
