#include "npu/setup/settings.h"

#include "base/text.h"
#include "npu/code/code.h"
#include "text/json_cursor.h"

#include <ctype.h>
#include <strings.h>

#define DEFAULT_INTERFACE_METRICS "all:peak_read_bandwidth"

enum { MAX_FIELDS = 5, MAX_ITEM = 256 };

/* Narrower forms override wider ones, wherever they stand in the list. */
enum form { FORM_NONE, FORM_ALL, FORM_RANGE, FORM_COLUMN };

struct item {
    enum form form;
    uint64_t first, last;
    const struct aie_metric_set *set; /* NULL for "off" */
};

struct setting {
    const char *key, *value;
};

/* Returns how many there are; those past MAX_FIELDS are not stored. */
static size_t split_fields(char *text, char **fields)
{
    size_t count = 0;
    for (char *next = text; next; count++) {
        if (count < MAX_FIELDS)
            fields[count] = next;
        next = strchr(next, ':');
        if (next)
            *next++ = '\0';
    }
    return count;
}

static bool refuse(const char *key, const char *item, const char *why, const char *more, tks_error *error)
{
    return fail(error, TKS_ERROR_INPUT, "%s: \"%s\" %s%s", key, item, why, more);
}

static bool parse_item(const char *key, const char *text, struct item *item, struct arena *arena, tks_error *error)
{
    static const char forms[] = "all:SET[:CH[:CH2]], MIN:MAX:SET[:CH[:CH2]] or COLUMN:SET[:CH]";
    char copy[MAX_ITEM] = {0}, *fields[MAX_FIELDS];
    size_t count = split_fields(memcpy(copy, text, strnlen(text, sizeof copy - 1)), fields);
    *item = (struct item){.form = FORM_ALL, .last = AIE_MAX_COLUMNS - 1};
    if (count < 2)
        return refuse(key, text, "names no columns or no metric set; write ", forms, error);
    if (strcasecmp(fields[0], "all") != 0) {
        if (!text_to_u64(fields[0], &item->first))
            return refuse(key, text, "does not start with `all` or a column; write ", forms, error);
        item->last = item->first;
        item->form = count > 2 && text_to_u64(fields[1], &item->last) ? FORM_RANGE : FORM_COLUMN;
    }
    size_t set_field = item->form == FORM_RANGE ? 2 : 1;
    if (count > set_field + (item->form == FORM_COLUMN ? 2 : 3))
        return refuse(key, text, "has too many fields; write ", forms, error);
    if (item->first > item->last)
        return refuse(key, text, "has its columns in falling order", "", error);
    uint64_t channel = 0;
    for (size_t i = count - 1; i > set_field; i--)
        if (!text_to_u64(fields[i], &channel) || channel > 1)
            return refuse(key, text, "has a channel other than 0 or 1", "", error);
    item->set = aie_metric_set(fields[set_field], (unsigned)channel);
    return item->set || strcasecmp(fields[set_field], "off") == 0 ||
           refuse(key, text, "names an unknown metric set. The sets are ", aie_metric_set_names(arena), error);
}

static char *without_spaces(const char *text, struct arena *arena)
{
    char *copy = arena_string(arena, text), *to = copy;
    for (; copy && *text; text++)
        if (!isspace((unsigned char)*text))
            *to++ = *text;
    if (copy)
        *to = '\0';
    return copy;
}

static bool add_interface_tiles(struct setting setting, const struct aie_geometry *geometry, unsigned columns,
                                struct aie_setup *setup, struct warnings *warnings, tks_error *error)
{
    struct item chosen[AIE_MAX_COLUMNS] = {0};
    char *list = without_spaces(setting.value, &setup->arena), *rest;
    if (!list)
        return fail_memory(error);
    if (strcasecmp(list, "off") == 0)
        return true;
    for (char *text = strtok_r(list, ";", &rest); text; text = strtok_r(NULL, ";", &rest)) {
        struct item item;
        if (!parse_item(setting.key, text, &item, &setup->arena, error))
            return false;
        if (item.form != FORM_ALL && item.last >= columns)
            warn(warnings, "COLUMN_OUTSIDE", "%s: \"%s\" reaches past the partition, whose columns are 0 to %u",
                 setting.key, text, columns - 1);
        for (uint64_t column = item.first; column <= item.last && column < columns; column++)
            if (item.form >= chosen[column].form)
                chosen[column] = item;
    }
    for (unsigned column = 0; column < columns; column++)
        if (chosen[column].set && !aie_setup_add_interface(setup, geometry, column, chosen[column].set))
            return fail_memory(error);
    return true;
}

static bool add_core(struct setting setting, const struct aie_geometry *geometry, struct aie_setup *setup,
                     tks_error *error)
{
    const char *value = without_spaces(setting.value, &setup->arena);
    if (!value)
        return fail_memory(error);
    const char *set = strrchr(value, ':') ? strrchr(value, ':') + 1 : value;
    if (strcasecmp(set, "compute_io_bound") == 0)
        return aie_setup_add_compute(setup, geometry) || fail_memory(error);
    return strcasecmp(set, "off") == 0 ||
           refuse(setting.key, value, "names an unknown metric set. The sets are ", "compute_io_bound, off", error);
}

/* {"control_instrumentation": {"interface_tile": "SET[:CH]", "aie_tile": "SET"}} */
static bool read_runtime_config(const char *text, struct setting *interface, struct setting *core, struct arena *arena,
                                tks_error *error)
{
    struct json_cursor cursor = {.at = text, .end = text + strlen(text)}, *json = &cursor;
    for (bool more = jc_expect(json, '{') && jc_peek(json) != '}'; more; more = jc_take(json, ',')) {
        if (!span_is(jc_key(json), "control_instrumentation")) {
            jc_skip(json);
            continue;
        }
        JC_EACH(json, "{}")
        {
            struct json_span key = jc_key(json);
            struct setting *target = span_is(key, "interface_tile") ? interface : span_is(key, "aie_tile") ? core : NULL;
            if (!target || jc_peek(json) == 'n') {
                jc_skip(json);
                continue;
            }
            const char *set = span_copy(jc_string(json), arena);
            if (set && set[0])
                *target = (struct setting){AIE_KEY_RUNTIME_CONFIG, arena_format(arena, "all:%s", set)};
            if (!set || !target->value)
                return fail_memory(error);
        }
    }
    return (jc_expect(json, '}') && jc_finish(json)) ||
           fail(error, TKS_ERROR_INPUT, "%s is %s: %s", AIE_KEY_RUNTIME_CONFIG,
                jc_fault(json, (uint64_t)(json->at - text)).text, text);
}

static const char *or_default(const char *value, const char *otherwise)
{
    return value && value[0] ? value : otherwise;
}

bool aie_settings_apply(const struct aie_settings *settings, const struct aie_geometry *geometry, unsigned columns,
                        struct aie_setup *setup, struct warnings *warnings, tks_error *error)
{
    struct setting interface = {AIE_KEY_INTERFACE_METRICS,
                                or_default(settings->interface_metrics, DEFAULT_INTERFACE_METRICS)};
    struct setting core = {AIE_KEY_CORE_METRICS, or_default(settings->core_metrics, "off")};
    if (columns == 0 || columns > AIE_MAX_COLUMNS)
        return fail(error, TKS_ERROR_INPUT, "a partition has 1 to %d columns, not %u", AIE_MAX_COLUMNS, columns);
    if (!read_runtime_config(or_default(settings->runtime_config, "{}"), &interface, &core, &setup->arena, error))
        return false;
    if (!add_interface_tiles(interface, geometry, columns, setup, warnings, error))
        return false;
    if (!add_core(core, geometry, setup, error))
        return false;
    if (setup->counters.count == 0)
        return fail(error, TKS_ERROR_INPUT, "%s: \"%s\" leaves no column of the partition with counters to read",
                    interface.key, interface.value);
    return true;
}
