#include "xrt/scripts.h"

#include "base/text.h"
#include "npu/setup/ct_write.h"
#include "npu/setup/settings.h"
#include "xrt/files.h"
#include "xrt/programs.h"
#include "xrt/shim.h"

#include <inttypes.h>
#include <unistd.h>

/* What is needed while one kernel's scripts are made. */
struct making {
    struct plugin_scripts *scripts;
    const char *name;
    const struct aie_code *code; /* NULL if the ELF gave none, and `error` then says why */
    struct aie_code listed;      /* from the CSV file */
    struct aie_schedule schedule;
    struct warnings warnings;
    unsigned memory_failures; /* the shim's, when this began */
    tks_error error;
};

static bool find_places(struct making *making)
{
    const struct aie_code *code = making->code;
    if (code && aie_ct_require_places(code, &making->error))
        return true;
    if (access(TKS_AIE_USUAL_CSV, F_OK) != 0)
        return false;
    bool ok = aie_code_from_csv(&making->listed, input_of_file(TKS_AIE_USUAL_CSV), &making->warnings, &making->error);
    making->listed.is_aie4 = code && code->is_aie4;
    making->code = &making->listed;
    return ok;
}

/* Settings are asked of XRT, not read from xrt.ini, since applications also set them from code. */
static bool choose_counters(struct making *making, unsigned columns)
{
    if (columns == 0)
        return fail(&making->error, TKS_ERROR_INPUT, "neither XRT nor the ELF says how wide the partition is");
    char *values[AIE_SETTING_COUNT];
    struct aie_settings settings = {0};
    for (size_t i = 0; i < AIE_SETTING_COUNT; i++) {
        values[i] = shim_setting(aie_setting_keys[i]);
        settings.values[i] = values[i];
    }
    bool ok = aie_settings_apply(&settings, &aie_ve2, columns, &making->schedule, &making->warnings, &making->error);
    for (size_t i = 0; i < AIE_SETTING_COUNT; i++)
        free(values[i]);
    return ok && (shim_memory_failures() == making->memory_failures || fail_memory(&making->error));
}

/* Attaching a script that is too large would hang the application. */
static bool require_fitting(struct making *making)
{
    for (size_t i = 0; i < making->warnings.list.count; i++)
        if (text_equal(making->warnings.list.items[i]->code, AIE_TOO_LARGE))
            return fail(&making->error, TKS_ERROR_INPUT, "%s", making->warnings.list.items[i]->message);
    return true;
}

/* NULL after a failure. */
static const char *write_text(struct making *making, const struct aie_setup *setup, struct arena *arena)
{
    struct out out = {0};
    bool ok = aie_ct_write(making->code, setup, TKS_AIE_DIALECT_HEAD, &out, &making->warnings, &making->error);
    ok = ok && require_fitting(making);
    const char *text = ok ? arena_text(arena, out.text.items, out.text.count) : NULL;
    if (ok && !text)
        fail_memory(&making->error);
    out_free(&out);
    return text;
}

/* NULL after a failure. */
static const char *save_inference(struct making *making, uint32_t index)
{
    struct plugin_scripts *scripts = making->scripts;
    struct arena scratch = {0};
    const char *text = write_text(making, &making->schedule.setups.items[index], &scratch);
    struct plugin_owner owner = {scripts->slot, making->schedule.first + index, making->name};
    const char *path = text ? plugin_save_script(text, owner, &scripts->arena, &making->error) : NULL;
    arena_free(&scratch);
    return path;
}

/* All runs of the kernel share these files. A failure leaves none of them. */
static bool save_sequence(struct making *making, struct plugin_script *script)
{
    struct plugin_scripts *scripts = making->scripts;
    const struct aie_schedule *schedule = &making->schedule;
    struct plugin_sequence *sequence = arena_alloc(&scripts->arena, sizeof *sequence);
    const char **paths = arena_alloc(&scripts->arena, schedule->setups.count * sizeof *paths);
    if (!sequence || !paths)
        return fail_memory(&making->error);
    for (uint32_t i = 0; i < schedule->setups.count; i++) {
        if (schedule->setups.items[i].counters.count == 0)
            continue;
        paths[i] = save_inference(making, i);
        if (paths[i])
            continue;
        for (uint32_t saved = 0; saved < i; saved++)
            if (paths[saved])
                unlink(paths[saved]);
        return false;
    }
    *sequence = (struct plugin_sequence){.paths = paths,
                                         .count = schedule->setups.count,
                                         .first = schedule->first,
                                         .ends = schedule->ends,
                                         .label = script->label,
                                         .next = scripts->sequences};
    scripts->sequences = script->sequence = sequence;
    return true;
}

static bool write_scripts(struct making *making, unsigned columns, struct plugin_script *script)
{
    if (!find_places(making) || !choose_counters(making, columns))
        return false;
    if (!aie_schedule_is_plain(&making->schedule))
        return save_sequence(making, script);
    script->text = write_text(making, making->schedule.setups.items, &making->scripts->arena);
    return script->text != NULL;
}

static bool has_name(const struct aie_code *code, const char *name)
{
    size_t length = strlen(name);
    return text_starts(code->label, name) && (code->label[length] == ':' || !code->label[length]);
}

/* Where the name leaves several instances, this gives the one that the settings name, if any. */
static const struct aie_code *choose_code(const struct plugin_program *program, const char *name, bool *several)
{
    const struct aie_code *named = NULL, *preferred = NULL;
    char *setting = shim_setting(AIE_KEY_INSTANCE);
    for (size_t i = 0; i < program->codes.count; i++) {
        const struct aie_code *code = &program->codes.items[i];
        if (program->codes.count > 1 && !has_name(code, name))
            continue;
        *several = named != NULL;
        named = code;
        preferred = setting && text_equal(code->label, setting) ? code : preferred;
    }
    free(setting);
    return *several ? preferred : named;
}

static void make_script(struct making *making, const struct plugin_program *program, struct plugin_script *script)
{
    const struct aie_code *code = choose_code(program, making->name, &script->provisional);
    script->label = arena_string(&making->scripts->arena, code && code->label[0] ? code->label : making->name);
    if (script->provisional || !script->label)
        return;
    making->code = code;
    making->error = program->failure;
    if (program->codes.count > 0)
        fail(&making->error, TKS_ERROR_INPUT, "its ELF has no kernel of that name");
    unsigned columns = shim_columns(making->scripts->context);
    bool ok = write_scripts(making, columns ? columns : program->columns, script);
    for (size_t i = 0; i < making->warnings.list.count; i++)
        if (!text_equal(making->warnings.list.items[i]->code, AIE_TOO_LARGE))
            plugin_warn("%s", making->warnings.list.items[i]->message);
    if (!ok)
        plugin_warn("runs of %s are not traced: %s", making->name, making->error.message);
    warnings_free(&making->warnings);
    aie_schedule_free(&making->schedule);
    aie_code_free(&making->listed);
}

/* A failure is remembered too, so it is told once. NULL when memory runs out. */
static struct plugin_script *obtain_script(struct plugin_scripts *scripts, const void *elf, const char *name)
{
    struct making making = {.scripts = scripts, .name = name, .memory_failures = shim_memory_failures()};
    uint64_t key[] = {plugin_identify(elf), hash_bytes(0, name, strlen(name))};
    struct map_entry *entry = map_put(&scripts->by_name, key, sizeof key);
    if (!entry)
        return NULL;
    struct plugin_script *script = entry->value;
    if (!script) {
        script = arena_alloc(&scripts->arena, sizeof *script);
        if (!script)
            return NULL;
        make_script(&making, plugin_program(elf, key[0]), script);
    }
    /* It may be another ELF's, or have been made with defaults in place of the user's settings. */
    if (shim_memory_failures() != making.memory_failures || !script->label)
        return NULL;
    entry->value = script;
    return script;
}

/* False when memory runs out. */
static bool borrow_preferred(struct plugin_scripts *scripts, const void *elf, struct plugin_script *script)
{
    const struct plugin_script *preferred = obtain_script(scripts, elf, script->label);
    if (!preferred)
        return false;
    script->text = preferred->text;
    script->sequence = preferred->sequence;
    return true;
}

const struct plugin_script *plugin_find_script(struct plugin_scripts *scripts, const void *elf, const char *name)
{
    struct plugin_script *script = obtain_script(scripts, elf, name);
    bool may_borrow = script && script->provisional && !script->text && !script->sequence;
    if (may_borrow && !borrow_preferred(scripts, elf, script))
        script = NULL;
    if (!script)
        plugin_warn("a run of %s is not traced: out of memory", name);
    return script;
}

bool plugin_sequence_is_over(const struct plugin_sequence *sequence)
{
    return sequence->ends && sequence->started + 1 >= sequence->first + sequence->count;
}

const char *plugin_sequence_next(const struct plugin_sequence *sequence)
{
    uint64_t inference = sequence->started + 1;
    if (inference < sequence->first || plugin_sequence_is_over(sequence))
        return NULL;
    return sequence->paths[MIN(inference - sequence->first, sequence->count - 1)];
}

void plugin_scripts_end(struct plugin_scripts *scripts)
{
    for (const struct plugin_sequence *sequence = scripts->sequences; sequence; sequence = sequence->next) {
        uint64_t last = (uint64_t)sequence->first + sequence->count - 1;
        if (sequence->started < last)
            plugin_warn("%s was started %" PRIu64 " times outside runlists, and the settings profile up to inference "
                        "%" PRIu64 ", so counters are missing",
                        sequence->label, sequence->started, last);
    }
    map_free(&scripts->by_name);
    arena_free(&scripts->arena);
}
