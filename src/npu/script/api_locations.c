/* The public call that lists the timestamps of an ELF. */
#include "npu/script/api_call.h"

typedef bool location_fn(void *user, const tks_aie_location *location);

static bool visit_locations(struct aie_call *call, const struct aie_instance *instance, const struct aie_code *code,
                            location_fn *visit)
{
    const struct aie_place **places = aie_code_by_uc(code);
    bool ok = places || fail_memory(&call->failure);
    for (size_t i = 0; ok && i < code->places.count; i++) {
        const struct aie_place *place = places[i];
        tks_aie_location location = {.kernel = instance->kernel,
                                     .instance = instance->name,
                                     .file = place->source ? place->source->path : NULL,
                                     .name = place->name,
                                     .description = place->description,
                                     .uc = place->uc,
                                     .line = place->line,
                                     .page = place->page,
                                     .offset = place->offset,
                                     .id = place->has_id ? (int64_t)place->id : -1};
        ok = visit(call->source.user, &location) || fail_stopped(&call->failure);
    }
    free(places);
    return ok;
}

static bool visit_instance(struct aie_call *call, const struct aie_instance *instance, location_fn *visit)
{
    struct aie_code code;
    bool ok = aie_code_from_elf(&code, &call->elf, instance, AIE_KEEP_TIMESTAMPS, &call->failure);
    ok = ok && visit_locations(call, instance, &code, visit);
    if (ok && code.origin == AIE_FROM_WALK)
        warn(&call->warnings, "NO_DUMP", "%s %s", code.name, aie_code_why_unmapped(&code));
    aie_code_free(&code);
    return ok;
}

static bool visit_instances(struct aie_call *call, location_fn *visit)
{
    if (!call->source.elf || !visit)
        return aie_call_refuse(call, "an ELF and a callback are needed");
    for (size_t i = 0; i < call->elf.instances.count; i++) {
        const struct aie_instance *instance = &call->elf.instances.items[i];
        if (aie_instance_matches(instance, call->source.kernel) && !visit_instance(call, instance, visit))
            return false;
    }
    return true;
}

tks_status tks_aie_locations(const tks_aie_source *source, location_fn *visit, tks_error *error)
{
    struct aie_call call;
    if (aie_call_begin(&call, source))
        visit_instances(&call, visit);
    return aie_call_end(&call, error);
}
