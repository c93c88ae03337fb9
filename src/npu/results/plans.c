#include "npu/results/plans.h"

#include "npu/results/result.h"
#include "os/text_input.h"

/* A range makes many probes of a few bytes, and a result may leave all of them out. */
enum { FREE_PROBES = 1 << 21, BYTES_PER_PROBE = 8, VALUES_PER_PROBE = 32 };

struct known_plan {
    struct aie_plan plan;
    tks_error failure;
};

bool aie_plans_are_spent(const struct aie_plans *plans)
{
    return plans->probes_handled > FREE_PROBES + plans->bytes_read / BYTES_PER_PROBE;
}

static bool count_probes(struct aie_plans *plans, uint64_t count, const char *name, tks_error *error)
{
    plans->probes_handled += count;
    return !aie_plans_are_spent(plans) ||
           fail(error, TKS_ERROR_INPUT,
                "%s: the runs have more probes than the limit of %d, plus one for each %d bytes of their files. Give "
                "--elf, which tells the lines of a range that hold no instruction",
                name, FREE_PROBES, BYTES_PER_PROBE);
}

/* Only a lack of memory gives NULL. `text` is overwritten. */
static struct known_plan *learn_plan(struct aie_plans *plans, const char *name, char *text, bool recovered)
{
    size_t size = strlen(text);
    struct map_entry *entry = map_put(&plans->by_text, text, size);
    if (!entry || entry->value)
        return entry ? entry->value : NULL;
    struct known_plan *known = entry->value = calloc(1, sizeof *known);
    if (!known || !count_probes(plans, 0, name, &known->failure))
        return known;
    plans->bytes_read += size;
    aie_plan_make(&known->plan, name, text, recovered ? NULL : plans->elf, plans->warnings, &known->failure);
    known->plan.recovered = recovered;
    if (recovered)
        known->plan.device = aie_recovered_device(&known->plan.metadata);
    count_probes(plans, known->plan.script.probes.count, name, &known->failure);
    return known;
}

static struct aie_plan *usable_plan(struct known_plan *known, tks_error *error)
{
    if (!known) {
        fail_memory(error);
        return NULL;
    }
    return error_hand_over(&known->failure, error) == TKS_OK ? &known->plan : NULL;
}

struct aie_plan *aie_plan_of_script(struct aie_plans *plans, const struct input *script, tks_error *error)
{
    struct map_entry *entry = map_put(&plans->by_name, script->name, strlen(script->name));
    if (!entry || entry->value)
        return usable_plan(entry ? entry->value : NULL, error);
    char *text = input_read_lines(*script, AIE_MAX_SCRIPT_BYTES, NULL, error);
    if (!text)
        return NULL;
    if (!*text) {
        free(text);
        fail(error, TKS_ERROR_INPUT, "%s is empty, so it is no CT script", script->name);
        return NULL;
    }
    entry->value = learn_plan(plans, script->name, text, false);
    free(text);
    return usable_plan(entry->value, error);
}

struct aie_plan *aie_plan_of_recovered(struct aie_plans *plans, const char *name, char *text, tks_error *error)
{
    return usable_plan(learn_plan(plans, name, text, true), error);
}

static uint64_t probes_of(const struct aie_plan *plan)
{
    uint64_t count = plan->value_count / VALUES_PER_PROBE;
    for (const struct aie_unit *unit = plan->units.items; unit && unit < plan->units.items + plan->units.count; unit++)
        count += unit->points.count * (1 + unit->counters.count / VALUES_PER_PROBE);
    return count;
}

bool aie_plans_charge(struct aie_plans *plans, const struct aie_plan *plan, const char *name, tks_error *error)
{
    return count_probes(plans, probes_of(plan), name, error);
}

void aie_plans_free(struct aie_plans *plans)
{
    for (size_t i = 0; i < plans->by_text.capacity; i++) {
        struct known_plan *known = plans->by_text.entries[i].key ? plans->by_text.entries[i].value : NULL;
        if (known)
            aie_plan_free(&known->plan);
        free(known);
    }
    map_free(&plans->by_text);
    map_free(&plans->by_name);
}
