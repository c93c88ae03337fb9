#include "gpu/capture/results.h"

#include "text/json_read.h"

#define TOOL "rocprofiler-sdk-tool/*/"

struct reading {
    const char *name;
    struct att_results *results;
    struct att_results_agent agent;
    struct att_results_object object;
    struct att_results_kernel kernel;
    unsigned lists_read;
};

/* False if a member that must be a whole number is something else. */
static bool take_number(struct reading *reading, const struct json_item *item)
{
    const struct {
        const char *path;
        uint64_t *field;
    } numbers[] = {
        {TOOL "agents/*/id/handle", &reading->agent.handle},
        {TOOL "code_objects/*/code_object_id", &reading->object.id},
        {TOOL "agents/*/node_id", &reading->agent.node},
        {TOOL "code_objects/*/load_base", &reading->object.load_base},
        {TOOL "code_objects/*/load_size", &reading->object.load_size},
        {TOOL "code_objects/*/load_delta", &reading->object.load_delta},
        {TOOL "kernel_symbols/*/code_object_id", &reading->kernel.object_id},
        {TOOL "kernel_symbols/*/kernel_object", &reading->kernel.entry},
        {TOOL "kernel_symbols/*/kernel_code_entry_byte_offset", &reading->kernel.entry},
    };
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (json_at(item, numbers[i].path)) {
            *numbers[i].field += (uint64_t)item->integer;
            return item->kind == JSON_IS_INTEGER;
        }
    }
    return true;
}

static bool take_string(struct reading *reading, const struct json_item *item)
{
    struct att_results *results = reading->results;
    if (json_at(item, TOOL "agents/*/name")) {
        reading->agent.name = arena_string(&results->arena, item->text);
        return reading->agent.name != NULL;
    }
    if (json_at(item, TOOL "code_objects/*/uri")) {
        reading->object.uri = arena_string(&results->arena, item->text);
        return reading->object.uri != NULL;
    }
    if (json_at(item, TOOL "kernel_symbols/*/kernel_name")) {
        reading->kernel.symbol = att_results_kernel_symbol(results, item->text);
        return reading->kernel.symbol != NULL;
    }
    return true;
}

static bool take_end(struct reading *reading, const struct json_item *item)
{
    struct att_results *results = reading->results;
    reading->lists_read +=
        json_at(item, TOOL "agents") || json_at(item, TOOL "code_objects") || json_at(item, TOOL "kernel_symbols");
    if (json_at(item, TOOL "agents/*"))
        return ARRAY_PUSH(&results->agents, reading->agent);
    if (json_at(item, TOOL "code_objects/*")) {
        struct att_results_object *object = &reading->object;
        object->load_delta = object->load_delta ? object->load_delta : object->load_base;
        return ARRAY_PUSH(&results->objects, *object);
    }
    if (json_at(item, TOOL "kernel_symbols/*"))
        return ARRAY_PUSH(&results->kernels, reading->kernel);
    return true;
}

static enum json_verdict visit(void *user, const struct json_item *item, tks_error *error)
{
    struct reading *reading = user;
    if (json_at(item, TOOL "*/*") && item->kind != JSON_IS_END) {
        reading->agent = (struct att_results_agent){.name = ""};
        reading->object = (struct att_results_object){.uri = ""};
        reading->kernel = (struct att_results_kernel){.symbol = ""};
    }
    if (!take_number(reading, item)) {
        fail(error, TKS_ERROR_INPUT, "%s: a \"%s\" is not a whole number", reading->name,
             item->path[item->depth - 1].key);
        return JSON_FAILED;
    }
    if ((item->kind == JSON_IS_STRING && !take_string(reading, item)) ||
        (item->kind == JSON_IS_END && !take_end(reading, item))) {
        fail_memory(error);
        return JSON_FAILED;
    }
    /* The API records that follow can be gigabytes. */
    return reading->lists_read == 3 ? JSON_DONE : JSON_GO_ON;
}

bool att_results_read_json(struct att_results *results, struct input input, tks_error *error)
{
    struct reading reading = {.name = input.name, .results = results};
    if (!json_read(input, 0, visit, &reading, error))
        return false;
    return reading.lists_read > 0 || fail(error, TKS_ERROR_INPUT, "%s is not a results file of rocprofv3", input.name);
}
