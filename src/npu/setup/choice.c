/* Gathers the settings from their keys, and from the JSON of the runtime config:
 *
 *     {"control_instrumentation": {"interface_tile": "SET[:CH]", "aie_tile": "SET", "mem_tile": "SET",
 *                                  "profile_runs": "compute_io_bound" or [{"interface_tile": ...}, ...], ...}} */
#include "npu/setup/choice.h"

#include "text/json_cursor.h"

#include <ctype.h>
#include <strings.h>

enum { MAX_PROFILE_RUNS = 256, MAX_QUOTED = 100 };

struct reader {
    struct aie_chooser *chooser;
    struct aie_choices *choices;
    const char *key; /* whose JSON is being read */
    struct json_cursor json;
};

/* Leaves `value` as it is if the text is empty. */
static bool set_value(struct aie_chooser *chooser, struct aie_value *value, const char *key, const char *prefix,
                      const char *text)
{
    if (!text || !text[strspn(text, " \t")])
        return true;
    char *copy = arena_format(&chooser->arena, "%s%s", prefix, text), *to = copy;
    if (!copy)
        return fail_memory(chooser->error);
    for (const char *from = copy; *from; from++)
        if (!isspace((unsigned char)*from))
            *to++ = *from;
    *to = '\0';
    *value = (struct aie_value){key, copy};
    return true;
}

/* A string without its quotes, or any other value as it is written. null gives "". NULL when memory runs out. */
static const char *take_text(struct reader *reader)
{
    struct json_cursor *json = &reader->json;
    char first_letter = jc_peek(json);
    if (first_letter == '"')
        return span_copy(jc_string(json), &reader->chooser->arena);
    const char *first = json->at;
    jc_skip(json);
    return first_letter == 'n' ? "" : arena_text(&reader->chooser->arena, first, (size_t)(json->at - first));
}

static bool read_value(struct reader *reader, struct aie_value *value, const char *prefix)
{
    const char *text = take_text(reader);
    if (!text)
        return fail_memory(reader->chooser->error);
    bool has_prefix = strncasecmp(text, prefix, strlen(prefix)) == 0;
    return set_value(reader->chooser, value, reader->key, has_prefix ? "" : prefix, text);
}

static void skip_unknown(struct reader *reader, struct json_span name, const char *where)
{
    jc_skip(&reader->json);
    if (!reader->json.failed)
        warn(reader->chooser->warnings, "INI_UNKNOWN_KEY", "%s: there is no setting \"%.*s\" %s, so it has no effect",
             reader->key, (int)MIN(name.length, MAX_QUOTED), name.text, where);
}

/* Reads a member that may name the metric set of a kind of tile. */
static bool read_set(struct reader *reader, struct json_span name, struct aie_choice *choice, const char *where)
{
    if (span_is(name, "interface_tile"))
        return read_value(reader, &choice->interface, "all:");
    if (span_is(name, "aie_tile"))
        return read_value(reader, &choice->core, "");
    if (span_is(name, "mem_tile"))
        return read_value(reader, &choice->memory_tile, "");
    skip_unknown(reader, name, where);
    return true;
}

static bool read_run(struct reader *reader, struct aie_choice *choice)
{
    JC_EACH(&reader->json, "{}")
    {
        if (!read_set(reader, jc_key(&reader->json), choice, "in an entry of profile_runs"))
            return false;
    }
    return true;
}

static bool read_run_list(struct reader *reader)
{
    struct aie_choices *choices = reader->choices;
    choices->runs.count = 0;
    JC_EACH(&reader->json, "[]")
    {
        struct aie_choice choice = {0};
        if (!read_run(reader, &choice))
            return false;
        if (choices->runs.count == MAX_PROFILE_RUNS)
            return fail(reader->chooser->error, TKS_ERROR_INPUT, "%s: profile_runs passes the limit of %d entries",
                        reader->key, MAX_PROFILE_RUNS);
        if (!ARRAY_PUSH(&choices->runs, choice))
            return fail_memory(reader->chooser->error);
    }
    return true;
}

static bool read_json(struct reader reader, const char *text, bool (*read)(struct reader *reader))
{
    reader.json = (struct json_cursor){.at = text, .end = text + strlen(text)};
    if (!read(&reader))
        return false;
    if (jc_finish(&reader.json))
        return true;
    return fail(reader.chooser->error, TKS_ERROR_INPUT, "%s is %s: %s", reader.key,
                jc_fault(&reader.json, (uint64_t)(reader.json.at - text)).text, text);
}

/* `text` is a JSON list, or the name of one. */
static bool read_profile_runs(const struct reader *reader, const char *text)
{
    static const char full_picture[] =
        "[{\"interface_tile\": \"detailed_ddr_read_bandwidth:0\", \"aie_tile\": \"compute_io_bound\"},"
        " {\"interface_tile\": \"detailed_ddr_read_bandwidth:1\"},"
        " {\"interface_tile\": \"detailed_ddr_write_bandwidth:0\"},"
        " {\"interface_tile\": \"detailed_ddr_write_bandwidth:1\"}]";
    if (!text || !text[0])
        return true;
    if (text[0] == '[')
        return read_json(*reader, text, read_run_list);
    if (strcasecmp(text, "compute_io_bound") == 0)
        return read_json(*reader, full_picture, read_run_list);
    warn(reader->chooser->warnings, "SETTING_IGNORED",
         "%s: profile_runs is compute_io_bound or a list, so \"%s\" has no effect", reader->key, text);
    return true;
}

static bool read_instrumentation_member(struct reader *reader)
{
    struct aie_choices *choices = reader->choices;
    struct json_span name = jc_key(&reader->json);
    if (span_is(name, "memory_tile_input_ports"))
        return read_value(reader, &choices->input_ports, "");
    if (span_is(name, "memory_tile_conflict_points"))
        return read_value(reader, &choices->conflict_points, "");
    if (span_is(name, "start_inference"))
        return read_value(reader, &choices->start_inference, "");
    if (!span_is(name, "profile_runs"))
        return read_set(reader, name, &choices->single, "in control_instrumentation");
    if (jc_peek(&reader->json) == '[')
        return read_run_list(reader);
    const char *text = take_text(reader);
    return text ? read_profile_runs(reader, text) : fail_memory(reader->chooser->error);
}

static bool read_instrumentation(struct reader *reader)
{
    JC_EACH(&reader->json, "{}")
    {
        if (!read_instrumentation_member(reader))
            return false;
    }
    return true;
}

static bool read_runtime_config(struct reader *reader)
{
    JC_EACH(&reader->json, "{}")
    {
        struct json_span name = jc_key(&reader->json);
        if (span_is(name, "event_trace")) /* another plugin's */
            jc_skip(&reader->json);
        else if (!span_is(name, "control_instrumentation"))
            skip_unknown(reader, name, "outside control_instrumentation");
        else if (!read_instrumentation(reader))
            return false;
    }
    return true;
}

bool aie_read_choices(struct aie_chooser *chooser, struct aie_choices *choices)
{
    const char *const *values = chooser->settings->values;
    *choices = (struct aie_choices){0};
    struct aie_value *targets[AIE_SETTING_COUNT] = {
        [AIE_INTERFACE_METRICS] = &choices->single.interface,     [AIE_CORE_METRICS] = &choices->single.core,
        [AIE_MEMORY_TILE_METRICS] = &choices->single.memory_tile, [AIE_INPUT_PORTS] = &choices->input_ports,
        [AIE_CONFLICT_POINTS] = &choices->conflict_points,        [AIE_START_INFERENCE] = &choices->start_inference};
    for (size_t i = 0; i < AIE_SETTING_COUNT; i++)
        if (targets[i] && !set_value(chooser, targets[i], aie_setting_keys[i], "", values[i]))
            return false;
    struct reader reader = {.chooser = chooser, .choices = choices, .key = aie_setting_keys[AIE_PROFILE_RUNS]};
    if (!read_profile_runs(&reader, values[AIE_PROFILE_RUNS]))
        return false;
    const char *config = values[AIE_RUNTIME_CONFIG];
    reader.key = aie_setting_keys[AIE_RUNTIME_CONFIG];
    return !config || !config[0] || read_json(reader, config, read_runtime_config);
}
