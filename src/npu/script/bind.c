/* Finds a script's jprobes in the control code. */
#include "npu/script/script.h"

#include "base/text.h"

enum { MAX_LOOKUPS = 1 << 25, NAME_BYTES_PER_LOOKUP = 64 };

struct place_key {
    const struct aie_source *source;
    uint32_t number, by_annotation;
};

static bool index_place(struct map *index, const struct aie_place *place, uint32_t number, bool by_annotation)
{
    struct place_key key = {place->source, number, by_annotation};
    struct map_entry *entry = map_put(index, &key, sizeof key);
    if (entry)
        entry->value = (void *)place;
    return entry != NULL;
}

/* Of two places with one key the later wins, as in XRT. */
static bool index_code(struct map *index, const struct aie_code *code)
{
    for (size_t i = 0; code->origin != AIE_FROM_WALK && i < code->places.count; i++) {
        const struct aie_place *place = &code->places.items[i];
        uint64_t id;
        if (!index_place(index, place, place->line, false))
            return false;
        if (place->annotation_id && text_to_u64(place->annotation_id, &id) && id <= INT32_MAX &&
            !index_place(index, place, (uint32_t)id, true))
            return false;
    }
    return true;
}

static const struct aie_place *find_place(const struct map *index, const struct aie_code *code,
                                          const struct aie_block *block, const struct aie_probe *probe)
{
    struct place_key key = {aie_code_find_source(code, probe->uc, block->file), probe->number, block->by_annotation};
    return key.source ? map_get(index, &key, sizeof key) : NULL;
}

/* `first` to `last` are one number of a header, or one range, of which nothing was found. */
static void report_dropped(struct aie_script *script, const struct aie_code *code, const struct aie_probe *first,
                           const struct aie_probe *last)
{
    const struct aie_block *block = aie_block_of(script, first);
    const char *what = block->by_annotation ? "annotation" : "line";
    if (aie_code_find_source(code, first->uc, block->file)) {
        const char *numbers = arena_format(&script->arena, first == last ? "%u" : "%u-%u", first->number, last->number);
        aie_find(script, TKS_AIE_WRONG, block->line, "UNKNOWN_PLACE",
                 "name an instruction's; `tickscope aie locations` lists those of the timestamps",
                 "uC %u has no instruction at %s %s of %s, so XRT drops that probe", first->uc, what,
                 numbers ? numbers : "", block->file);
        return;
    }
    if (first > script->probes.items && first[-1].block == first->block && first[-1].uc == first->uc)
        return;
    const struct aie_source *similar = aie_code_similar_source(code, first->uc, block->file);
    aie_find(script, TKS_AIE_WRONG, block->line, "UNKNOWN_PLACE",
             similar ? arena_format(&script->arena, "use the name that XRT knows, such as %s", similar->probe_name)
                     : "correct the file or the uC; `tickscope aie locations` lists them",
             "uC %u has no code from %s, so XRT drops these probes", first->uc, block->file);
}

static void bind_probe(struct aie_script *script, struct aie_probe *probe, const struct aie_place *place)
{
    probe->dropped = !place;
    if (!place)
        return;
    probe->page = place->page;
    probe->offset = place->offset;
    probe->has_id = place->has_id;
    probe->id = place->id;
    probe->name = NULL;
    if (place->name && place->name[0])
        probe->name = aie_script_keep(script, place->name);
}

bool aie_script_bind(struct aie_script *script, const struct aie_code *code, tks_error *error)
{
    struct map index = {0};
    script->out_of_memory |= !index_code(&index, code);
    struct aie_probe *probes = script->probes.items;
    for (size_t i = 0, end; !script->out_of_memory && i < script->probes.count; i = end) {
        const struct aie_block *block = aie_block_of(script, &probes[i]);
        end = i + 1;
        if (block->type != AIE_JPROBE)
            continue;
        /* A range is meant to hold comments and empty lines too. */
        while (probes[i].range && end < script->probes.count && probes[end].range == probes[i].range)
            end++;
        bool any_found = false;
        for (size_t k = i; k < end; k++) {
            bind_probe(script, &probes[k], find_place(&index, code, block, &probes[k]));
            any_found |= !probes[k].dropped;
        }
        if (!any_found)
            report_dropped(script, code, &probes[i], &probes[end - 1]);
    }
    map_free(&index);
    return !script->out_of_memory || fail_memory(error);
}

/* Higher is better. Another instance may well have some instruction on the same line, but seldom a timestamp. */
static bool score_fit(const struct aie_script *script, const struct aie_code *code, size_t *score)
{
    struct map index = {0};
    bool ok = index_code(&index, code);
    *score = 1;
    for (size_t i = 0; ok && i < script->probes.count; i++) {
        const struct aie_probe *probe = &script->probes.items[i];
        const struct aie_block *block = aie_block_of(script, probe);
        const struct aie_place *place = block->type == AIE_JPROBE ? find_place(&index, code, block, probe) : NULL;
        *score += place ? 1u + place->saves_timestamps : 0;
    }
    map_free(&index);
    return ok;
}

static bool names_instance(const struct aie_elf *elf, const char *label)
{
    for (size_t i = 0; label[0] && i < elf->instances.count; i++)
        if (text_equal(elf->instances.items[i].label, label))
            return true;
    return false;
}

struct best_fit {
    struct aie_code code;
    size_t score, tried;
};

static bool try_instance(const struct aie_script *script, const struct aie_elf *elf,
                         const struct aie_instance *instance, struct best_fit *best, tks_error *error)
{
    if (best->tried * (script->probes.count + script->name_bytes / NAME_BYTES_PER_LOOKUP) > MAX_LOOKUPS)
        return fail(error, TKS_ERROR_INPUT,
                    "trying %s on each instance of %s passes the limit of %d look-ups; give --kernel", script->name,
                    elf->name, MAX_LOOKUPS);
    best->tried++;
    struct aie_code code;
    size_t score = 1;
    bool ok = aie_code_from_elf(&code, elf, instance, AIE_KEEP_ALL, error);
    if (ok && elf->instances.count > 1)
        ok = score_fit(script, &code, &score) || fail_memory(error);
    if (!ok || score <= best->score) {
        aie_code_free(&code);
        return ok;
    }
    aie_code_free(&best->code);
    best->code = code;
    best->score = score;
    return true;
}

static bool bind_best(struct aie_script *script, const struct aie_elf *elf, const struct best_fit *best,
                      struct warnings *warnings, tks_error *error)
{
    if (best->code.origin == AIE_FROM_WALK)
        return fail(error, TKS_ERROR_INPUT, "%s %s", elf->name, aie_code_why_unmapped(&best->code));
    if (best->tried > 1)
        warn(warnings, "INSTANCE_GUESSED", "%s has several instances; as a guess, %s is taken for %s, which fits best",
             elf->name, script->name, best->code.label);
    if (!script->kernel[0])
        script->kernel = aie_script_keep(script, best->code.label);
    return aie_script_bind(script, &best->code, error);
}

bool aie_script_bind_elf(struct aie_script *script, const struct aie_elf *elf, const char *kernel,
                         struct warnings *warnings, tks_error *error)
{
    if (!kernel && names_instance(elf, script->kernel))
        kernel = script->kernel;
    struct best_fit best = {0};
    bool ok = aie_elf_require_kernel(elf, kernel, error);
    for (size_t i = 0; ok && i < elf->instances.count; i++)
        if (aie_instance_matches(&elf->instances.items[i], kernel))
            ok = try_instance(script, elf, &elf->instances.items[i], &best, error);
    ok = ok && bind_best(script, elf, &best, warnings, error);
    aie_code_free(&best.code);
    return ok;
}
