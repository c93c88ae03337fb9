/* The list of what is wrong with a script. */
#include "npu/script/script.h"

#include "base/text.h"

#include <stdarg.h>

enum { MAX_FINDINGS = 1000 };

void aie_find(struct aie_script *script, tks_aie_severity severity, uint32_t line, const char *code, const char *remedy,
              const char *format, ...)
{
    /* Past the limit there is still room for a fatal one, which decides whether the script compiles. */
    if (script->findings.count >= MAX_FINDINGS && severity <= ARRAY_LAST(&script->findings)->severity) {
        script->is_cut_off |= severity == TKS_AIE_FATAL;
        return;
    }
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    text_format_clean(message, sizeof message, format, arguments);
    va_end(arguments);
    tks_aie_finding finding = {severity, line, code, arena_string(&script->arena, message), remedy};
    script->out_of_memory |= !finding.message || !remedy || !ARRAY_PUSH(&script->findings, finding);
}

bool aie_script_require_sound(const struct aie_script *script, tks_error *error)
{
    for (size_t i = 0; i < script->findings.count; i++) {
        const tks_aie_finding *finding = &script->findings.items[i];
        if (finding->severity == TKS_AIE_FATAL)
            return fail(error, TKS_ERROR_INPUT, "%s:%u: %s; %s", script->name, finding->line, finding->message,
                        finding->remedy);
    }
    return true;
}
