/* The public calls that check a script, and that compile it. */
#include "npu/script/api_call.h"
#include "npu/script/compile.h"
#include "os/atomic_file.h"

typedef void finding_fn(void *user, const tks_aie_finding *finding);

static bool bind_script(struct aie_call *call, struct aie_script *script)
{
    const tks_aie_source *source = &call->source;
    if (source->elf)
        return aie_script_bind_elf(script, &call->elf, source->kernel, &call->warnings, &call->failure);
    struct aie_code code;
    bool ok = aie_code_from_map(&code, input_of_file(source->map), &call->failure);
    ok = ok && aie_script_bind(script, &code, &call->failure);
    aie_code_free(&code);
    return ok;
}

static bool load_script(struct aie_call *call, const char *path, struct aie_script *script)
{
    bool has_elf = call->source.elf != NULL;
    bool has_map = call->source.map != NULL;
    if (!path || has_elf == has_map)
        return aie_call_refuse(call, "give a script, and either its ELF or its map");
    if (!aie_script_read(script, input_of_file(path), &call->failure))
        return false;
    if (!bind_script(call, script))
        return false;
    return aie_script_check(script, &call->failure);
}

static bool check(struct aie_call *call, const char *path, struct aie_script *script, finding_fn *visit)
{
    if (!visit)
        return aie_call_refuse(call, "a callback is needed");
    if (!load_script(call, path, script))
        return false;
    for (size_t i = 0; i < script->findings.count; i++)
        visit(call->source.user, &script->findings.items[i]);
    return true;
}

tks_status tks_aie_check(const char *path, const tks_aie_source *source, finding_fn *visit, tks_error *error)
{
    struct aie_call call;
    struct aie_script script = {0};
    if (aie_call_begin(&call, source))
        check(&call, path, &script, visit);
    aie_script_free(&script);
    return aie_call_end(&call, error);
}

/* A fatal finding becomes the error instead. */
static void warn_of_findings(struct aie_call *call, const struct aie_script *script)
{
    for (size_t i = 0; i < script->findings.count; i++) {
        const tks_aie_finding *finding = &script->findings.items[i];
        if (finding->severity != TKS_AIE_FATAL)
            warn(&call->warnings, finding->code, "%s:%u: %s; %s", script->name, finding->line, finding->message,
                 finding->remedy);
    }
}

static bool compile(struct aie_call *call, const char *path, struct aie_script *script, uint64_t address,
                    const char *output)
{
    if (!output)
        return aie_call_refuse(call, "an output file is needed");
    if (!load_script(call, path, script))
        return false;
    warn_of_findings(call, script);
    if (!aie_script_require_sound(script, &call->failure))
        return false;
    struct aie_control_buffer buffer;
    bool ok = aie_compile(script, address, &buffer, &call->failure);
    ok = ok && file_save(output, buffer.words.items, buffer.words.count * sizeof *buffer.words.items, &call->failure);
    aie_control_buffer_free(&buffer);
    return ok;
}

tks_status tks_aie_compile(const char *path, const tks_aie_source *source, uint64_t address, const char *output,
                           tks_error *error)
{
    struct aie_call call;
    struct aie_script script = {0};
    if (aie_call_begin(&call, source))
        compile(&call, path, &script, address, output);
    aie_script_free(&script);
    return aie_call_end(&call, error);
}
