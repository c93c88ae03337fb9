#include "npu/results/names.h"

#include "base/text.h"
#include "npu/code/dtrace.h"
#include "npu/setup/run_log.h"

#include <ctype.h>
#include <strings.h>

static bool starts_any_case(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

bool aie_has_text_result_extension(const char *name)
{
    return text_ends_any_case(name, ".json") || text_ends_any_case(name, ".py");
}

bool aie_has_result_extension(const char *name)
{
    return aie_has_text_result_extension(name) || text_ends_any_case(name, ".bin");
}

bool aie_is_result_name(const char *name)
{
    return starts_any_case(name, AIE_RESULT_PREFIX) && aie_has_result_extension(name);
}

bool aie_is_log_name(const char *name)
{
    return starts_any_case(name, AIE_LOG_PREFIX) && text_ends_any_case(name, AIE_LOG_SUFFIX);
}

bool aie_is_companion_name(const char *name)
{
    return text_ends_any_case(name, ".ct") || aie_is_log_name(name);
}

/* Returns what follows the mark and its number, or NULL if the text does not start with those. */
static const char *read_marked_number(const char *text, const char *mark, int64_t *number)
{
    if (!starts_any_case(text, mark) || !isdigit((unsigned char)text[strlen(mark)]))
        return NULL;
    char *end;
    *number = strtoll(text + strlen(mark), &end, 10);
    return end;
}

static const char *read_slot(const char *name, int64_t *slot)
{
    while (*name && !starts_any_case(name, "_ctx_"))
        name++;
    return read_marked_number(name, "_ctx_", slot);
}

const char *aie_run_key_in(const char *name, struct aie_run_key *key)
{
    const char *rest = read_slot(name, &key->slot);
    return rest ? read_marked_number(rest, "_run_", &key->uid) : NULL;
}

bool aie_inference_in(const char *name, struct aie_inference_name *parts)
{
    const char *rest = read_slot(name, &parts->slot);
    if (!rest || *rest != '_')
        return false;
    parts->kernel = rest + 1;
    parts->suffix = NULL;
    /* The kernel's own name may hold the mark too, so the last one counts. */
    for (const char *at = rest; *at; at++) {
        const char *suffix = read_marked_number(at, AIE_INFERENCE_MARK, &parts->number);
        if (suffix) {
            parts->suffix = suffix;
            parts->kernel_length = at > rest ? (size_t)(at - parts->kernel) : 0;
        }
    }
    struct aie_run_key key;
    return parts->suffix && (strcasecmp(parts->suffix, ".ct") == 0 || !aie_run_key_in(name, &key));
}
